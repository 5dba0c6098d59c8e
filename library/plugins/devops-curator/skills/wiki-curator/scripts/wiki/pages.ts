import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import GithubSlugger from "github-slugger";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { RoostError } from "../../../../../../../src/core/errors.ts";
import { filesAt } from "../../../../../../lib/folders.ts";
import { readInput } from "../../../../../../lib/input.ts";

export interface Page {
  file: string;
  /** Its folder within the docs, which becomes its group in the sidebar. */
  group: string;
  title: string;
  /** The wiki has no folders, so this is unique, whatever the case. */
  name: string;
  text: string;
  nodes: Nodes[];
  anchors: Set<string>;
  /** Where the body starts, after front matter and the title, which the wiki shows by itself. */
  bodyStart: number;
}

const flat = (node: Nodes): Nodes[] => [node, ...("children" in node ? node.children.flatMap(flat) : [])];
const textOf = (node: Nodes) =>
  flat(node)
    .map((each) => (each.type === "text" || each.type === "inlineCode" ? each.value : ""))
    .join("");
const frontMatterOf = (text: string) => /^---\n[\s\S]*?\n---\n/.exec(text)?.[0] ?? "";
export const withSlashes = (path: string) => path.replaceAll(sep, "/");

function readPage(file: string, docs: string): Page {
  const text = readInput(file);
  const front = frontMatterOf(text);
  const nodes = flat(fromMarkdown(front.replace(/./g, " ") + text.slice(front.length)));
  const heading = nodes[1]?.type === "heading" && nodes[1].depth === 1 ? nodes[1] : undefined;
  const stated = /^title:\s*["']?(.+?)["']?\s*$/m.exec(front)?.[1];
  const title = (heading && textOf(heading).trim()) || stated || basename(file).replace(/\.\w+$/, "");
  const slugger = new GithubSlugger();
  const anchors = new Set([
    ...nodes.filter(({ type }) => type === "heading").map((each) => slugger.slug(textOf(each))),
    ...[...text.matchAll(/<\w+ [^>]*?\b(?:id|name)="([^"]+)"/g)].map(([, id = ""]) => id.toLowerCase()),
  ]);
  const group = withSlashes(relative(docs, dirname(file)));
  return {
    file,
    group,
    title,
    name: "",
    text,
    nodes,
    anchors,
    bodyStart: heading?.position?.end.offset ?? front.length,
  };
}

const pageName = (text: string) => text.replace(/[^\p{L}\p{N}.+]+/gu, "-").replace(/^[-.]+|[-.]+$/g, "");

/** A wiki is public at once, so it gets nothing that the repository does not publish. */
function reasonToWithhold(file: string, tracked: Set<string>): string | undefined {
  if (!tracked.has(file)) return "is not in git";
  return /^draft:\s*true\b/im.test(frontMatterOf(readInput(file))) ? "is a draft" : undefined;
}

/** The home page comes first: the docs' own index, or else the repository's README. */
export function readPages(docs: string, root: string, tracked: Set<string>): { pages: Page[]; withheld: string[] } {
  const withheld: string[] = [];
  const files = (existsSync(docs) ? filesAt(resolve(docs), /^[^_].*\.(md|markdown)$/i) : []).filter((file) => {
    const reason = reasonToWithhold(file, tracked);
    if (reason) withheld.push(`${relative(root, file)} ${reason}.`);
    return !reason;
  });
  if (files.length === 0)
    throw new RoostError("no-docs", `Git has no markdown file in ${docs}.`, "Check the path, and commit the docs.");
  const index = files.find((file) => /^(readme|index|home)\.md$/i.test(relative(docs, file)));
  const home = index ?? [join(root, "README.md")].find((file) => tracked.has(file) && existsSync(file));
  const pages = [...(home ? [home] : []), ...files.filter((file) => file !== home)].map((file) => readPage(file, docs));
  const taken = new Set(["home"]);
  for (const page of pages) {
    const names = [page.title, `${page.group} ${page.title}`, relative(docs, page.file)].map(pageName);
    const free = names.find((name) => name && !taken.has(name.toLowerCase()));
    if (!free) throw new RoostError("page-name", `${page.file} has the same name as another page.`, "Retitle it.");
    page.name = page.file === home ? "Home" : free;
    taken.add(page.name.toLowerCase());
  }
  return { pages, withheld };
}
