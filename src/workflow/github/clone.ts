import type { Session } from "../../core/session.ts";
import { normalizeRemote } from "../../nest/project.ts";
import { askGit } from "../ask-git.ts";
import { type Repo, repoIn } from "./need.ts";

export interface Remote extends Repo {
  host: string;
  ssh: boolean;
}

/** What a checkout knows of its remotes, with no network. */
export interface Clone {
  /** Undefined when HEAD is detached, or outside a repository. */
  branch: string | undefined;
  /** Full names, such as `refs/remotes/origin/main`. */
  refs: Set<string>;
  remotes: string[];
  /** The URLs of the submodules that have been initialised, and with `init` of the others too. */
  submodules(init: boolean): Promise<string[]>;
  setting(key: string): string | undefined;
  settings(key: string): string[];
  /** The hosted repositories behind a remote's name or a URL. A path on this machine has none. */
  hosted(remote: string, use: "fetch" | "push"): Remote[];
}

function hostedAt(url: string): Remote | undefined {
  const repo = /^(?!file:)[^/\\:]{2,}:/i.test(url) ? repoIn(url) : undefined;
  const [host = "", ...path] = normalizeRemote(url).split("/");
  return repo && path.length > 1 ? { ...repo, host, ssh: !/^https?:/i.test(url) } : undefined;
}

function entriesIn(config: string): { key: string; value: string }[] {
  return config.split("\0").map((entry) => {
    const [key = "", ...value] = entry.split("\n");
    return { key, value: value.length > 0 ? value.join("\n") : "true" };
  });
}

/** A submodule's URL may start with `../`, from its parent's. */
function resolved(url: string, parent: string): string {
  if (!url.startsWith("../")) return url;
  const [rest, above] = [url.slice("../".length), parent.replace(/[^/:]+\/?$/, "")];
  return rest.startsWith("../") ? resolved(rest, above) : above + rest;
}

/** `options` are git's own, from before the subcommand: `-C`, `-c`, `--git-dir`. */
export async function readClone(session: Session, options: string[]): Promise<Clone> {
  const ask = async (...args: string[]) => (await askGit(session, session.cwd, [...options, ...args])) ?? "";
  const [config, refs, head] = await Promise.all([
    ask("config", "--list", "-z"),
    ask("for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags", "refs/remotes"),
    ask("symbolic-ref", "-q", "HEAD"),
  ]);
  const entries = entriesIn(config);
  const settings = (wanted: string) => entries.filter(({ key }) => key === wanted).map(({ value }) => value);
  const rewrite = (url: string, rule: string) => {
    const [best] = entries
      .filter(({ key, value }) => key.startsWith("url.") && key.endsWith(`.${rule}`) && url.startsWith(value))
      .sort((a, b) => b.value.length - a.value.length);
    return best && best.key.slice("url.".length, -rule.length - 1) + url.slice(best.value.length);
  };
  const clone: Clone = {
    branch: /^refs\/heads\/(.*)/.exec(head)?.[1],
    refs: new Set(refs.split("\n").filter(Boolean)),
    remotes: [...new Set(entries.flatMap(({ key }) => /^remote\.(.*)\.url$/.exec(key)?.[1] ?? []))],
    async submodules(init) {
      const declared = init ? entriesIn(await ask("config", "--blob=:.gitmodules", "--list", "-z")) : [];
      const urls = [...declared, ...entries].filter(({ key }) => /^submodule\..*\.url$/.test(key));
      const parent = clone.setting(`remote.${fetchRemote(clone)}.url`) ?? "";
      return [...new Map(urls.map(({ key, value }) => [key, resolved(value, parent)])).values()];
    },
    setting: (key) => settings(key).at(-1),
    settings,
    hosted(remote, use) {
      const pushUrls = use === "push" ? settings(`remote.${remote}.pushurl`) : [];
      const urls = [pushUrls, settings(`remote.${remote}.url`), [remote]].find((list) => list.length > 0) ?? [];
      return urls.slice(0, use === "push" ? undefined : 1).flatMap((url) => {
        const forPush = use === "push" && pushUrls.length === 0 ? rewrite(url, "pushinsteadof") : undefined;
        return hostedAt(forPush ?? rewrite(url, "insteadof") ?? url) ?? hostedAt(url) ?? [];
      });
    },
  };
  return clone;
}

export function fetchRemote({ branch, remotes, setting }: Clone): string {
  return setting(`branch.${branch}.remote`) ?? (remotes.length === 1 ? remotes[0] : undefined) ?? "origin";
}
