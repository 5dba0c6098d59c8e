import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { REPO } from "./machine.ts";

/** The pages that people read, by their paths in the repository. */
export const PAGES = ["", "docs/"].flatMap((folder) =>
  readdirSync(join(REPO, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => folder + name),
);

export function flatten(node: Nodes): Nodes[] {
  return [node, ...("children" in node ? node.children.flatMap(flatten) : [])];
}

export function nodesOf(page: string): Nodes[] {
  return flatten(fromMarkdown(readFileSync(join(REPO, page), "utf8")));
}
