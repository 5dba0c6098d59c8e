import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import querystring from "node:querystring";
import { messageOf, RoostError } from "../../core/errors.ts";
import { isInside } from "../../core/files.ts";
import { expandTilde, type Session } from "../../core/session.ts";
import { git, gitSync, withoutCredentials } from "../../nest/git.ts";
import { legalName } from "../names.ts";
import { folderLabel, type Origin } from "./record.ts";
import { readTree, type Tree } from "./tree.ts";

export interface Fetched {
  tree: Tree;
  /** What a collection from it is called. */
  name: string;
  origin: Origin;
  /** Its path, if it is on this machine. */
  local?: string;
}

const GIT_URL = /^(?:(?:https?|ssh|git|file):\/\/|[\w.-]+@[\w.-]+:)/i;
/** The address of a folder or file as GitHub and GitLab show it in a browser. */
const WEB_PAGE = /^(https?:\/\/[^/]+\/[^/]+\/.+?)(?:\/-)?\/(?:tree|blob)\/([^/]+)(?:\/(.*?))?(?:\/?SKILL\.md|\/)?$/i;

function parseUrl({ source, ref, within }: Origin): Origin {
  const [address = "", fragment] = source.split("#");
  const [, repository = address, pageRef, pagePath] = WEB_PAGE.exec(address) ?? [];
  return {
    source: repository,
    ref: ref ?? pageRef ?? fragment,
    within: within ?? (pagePath ? querystring.unescape(pagePath) : undefined),
  };
}

/** Half of all collections are called `skills`, and then the owner's name says more. */
function nameFor(source: string, within = ""): string {
  const steps = `${source.replace(/\.git\/?$/, "")}/${within}`
    .split(/[\\/:]/)
    .map(legalName)
    .filter(Boolean);
  const last = steps.pop() ?? "skills";
  return last === "skills" && steps.length > 0 ? legalName(`${steps.at(-1)}-skills`) : last;
}

function partOf(root: string, within = ""): string {
  const folder = resolve(root, within);
  if (existsSync(folder) && isInside(root, realpathSync(folder)) && statSync(folder).isDirectory()) return folder;
  throw new RoostError("no-source", `The source has no folder ${within}.`, "Give --path from the source's root.");
}

/** One commit's files, with no hook, submodule or LFS object. Links arrive as plain files, and are listed. */
async function checkOut(
  session: Session,
  { source, ref }: Origin,
  cwd: string,
): Promise<{ commit: string; links: Set<string> }> {
  const place = { cwd, env: { ...session.env, GIT_LFS_SKIP_SMUDGE: "1" }, signal: session.signal };
  const run = async (...args: string[]) =>
    String(
      await git(place, [
        "-c",
        `core.hooksPath=${join(cwd, ".git", "none")}`,
        "-c",
        "core.autocrlf=false",
        "-c",
        "core.eol=lf",
        ...args,
      ]),
    );
  session.say(`Fetching ${withoutCredentials(source)}…`);
  await run("init", "--quiet", "--template=");
  await run(
    "fetch",
    "--progress",
    "--depth=1",
    "--no-tags",
    "--no-recurse-submodules",
    "--",
    source,
    ref ?? "HEAD",
  ).catch((error) => {
    throw new RoostError(
      "no-source",
      messageOf(error),
      "Check the address and the ref, and that `git ls-remote` reaches it without asking for a password.",
    );
  });
  await run("checkout", "--quiet", "--detach", "FETCH_HEAD");
  const entries = (await run("ls-files", "--stage", "-z")).split("\0");
  const links = entries
    .filter((entry) => entry.startsWith("120000"))
    .map((entry) => join(cwd, entry.slice(entry.indexOf("\t") + 1)));
  return { commit: (await run("rev-parse", "HEAD")).trim(), links: new Set(links) };
}

function localPath(session: Session, source: string): string {
  const path = resolve(session.cwd, expandTilde(source, session.userHome));
  if (!existsSync(path)) {
    const example = /^\w[\w.-]*\/[\w.-]+$/.test(source)
      ? `https://github.com/${source}`
      : "https://github.com/OWNER/REPO";
    throw new RoostError("no-source", `There is no folder ${path}.`, `Give a folder, or a git URL such as ${example}.`);
  }
  if (statSync(path).isDirectory()) return realpathSync(path);
  if (/^skill\.md$/i.test(basename(path))) return realpathSync(dirname(path));
  throw new RoostError(
    "no-source",
    `${path} is a file.`,
    "Give a folder; unpack an archive first. For a document, use `roost knowledge add`.",
  );
}

/** Where a source is fetched from, and the `label` by which records know it. */
export function locate(session: Session, wanted: Origin): Origin & { label: string; local?: string } {
  if (!GIT_URL.test(wanted.source)) {
    const local = localPath(session, wanted.source);
    return { ...wanted, source: local, local, label: folderLabel(session, local) };
  }
  const origin = parseUrl(wanted);
  return { ...origin, label: withoutCredentials(origin.source) };
}

/** Gives `work` the files of a folder or a git URL. */
export async function withSource<T>(
  session: Session,
  wanted: Origin,
  work: (fetched: Fetched) => Promise<T>,
): Promise<T> {
  const { source, ref, within, label, local } = locate(session, wanted);
  const name = nameFor(source, within);
  const isBare = local && ["HEAD", "objects", "refs"].every((part) => existsSync(join(local, part)));
  if (local && !isBare) {
    const commit = gitSync({ cwd: local, env: session.env }, ["rev-parse", "--verify", "HEAD"])?.trim();
    return work({ tree: readTree(partOf(local, within)), name, local, origin: { source: label, within, commit } });
  }
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "roost-source-")));
  try {
    const { commit, links } = await checkOut(session, { source, ref }, folder);
    return await work({
      tree: readTree(partOf(folder, within), links),
      name,
      local,
      origin: { source: label, ref, within, commit },
    });
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
