// The last check before a push from an encrypted nest: no commit that holds plain text may leave.
import { keepAttributes } from "./attributes.ts";
import { encrypt, hasKey, isCiphertext } from "./crypt.ts";
import {
  batches,
  type Change,
  diffTrees,
  EXECUTABLE,
  FILE,
  moveBranch,
  parseBatch,
  updateIndex,
  writeBlob,
  writeCommit,
} from "./objects.ts";
import type { Repo } from "./repo.ts";

/** Those of the objects that are plain text at a path that git-crypt covers. */
async function* exposed<T extends { path: string; oid: string }>(
  repo: Repo,
  objects: T[],
): AsyncGenerator<T & { content: Buffer }> {
  for (const batch of batches(objects)) {
    const [attributes, stored] = await Promise.all([
      repo.text(["check-attr", "-z", "--stdin", "filter"], { input: batch.map(({ path }) => `${path}\0`).join("") }),
      repo.git(["cat-file", "--batch"], { input: batch.map(({ oid }) => `${oid}\n`).join("") }),
    ]);
    const fields = attributes.split("\0");
    for (const [at, content] of parseBatch(stored).entries()) {
      const object = batch[at];
      if (object && content && fields[3 * at + 2] === "git-crypt" && !isCiphertext(content))
        yield { ...object, content };
    }
  }
}

/** Encrypts what is still plain in the last commit. */
export async function encryptTree(repo: Repo, head: string): Promise<string> {
  const files = (await diffTrees(repo, undefined, head)).flatMap(({ path, after }) =>
    after && [FILE, EXECUTABLE].includes(after.mode) ? [{ path, ...after }] : [],
  );
  const changes: Change[] = [];
  for await (const { path, mode, content } of exposed(repo, files)) {
    if (changes.length % 200 === 199) repo.session.say(`Encrypted ${changes.length + 1} of ${files.length} files…`);
    changes.push({ path, after: { mode, oid: await writeBlob(repo, encrypt(repo.session, content)) } });
  }
  if (changes.length === 0) return head;
  const commit = await writeCommit(repo, "nest: encrypt", [head], changes);
  await updateIndex(repo, changes);
  await moveBranch(repo, head, commit);
  return commit;
}

/** Keeps commits that will never be pushed, so that their notes can still be restored here. */
export async function keepUnpublished(repo: Repo, head: string): Promise<void> {
  await repo.git(["update-ref", `refs/roost/unpublished/${head}`, head]);
}

/** The commit to push in place of `head`. If any unpushed commit holds plain text, they become one encrypted commit. */
export async function seal(repo: Repo, head: string, tip: string | undefined): Promise<string> {
  if (!hasKey(repo.session)) return head;
  keepAttributes(repo.session);
  const listing = await repo.text(["rev-list", "--objects", head, ...(tip ? [`^${tip}`] : [])]);
  const outgoing = [...listing.matchAll(/^(\w+) ([^\n]+)/gm)].map(([, oid = "", path = ""]) => ({ oid, path }));
  if ((await exposed(repo, outgoing).next()).done) return head;
  const encrypted = await encryptTree(repo, head);
  const commit = await writeCommit(repo, "nest: encrypt", tip ? [tip] : [], await diffTrees(repo, tip, encrypted));
  await keepUnpublished(repo, head);
  await moveBranch(repo, encrypted, commit);
  return commit;
}
