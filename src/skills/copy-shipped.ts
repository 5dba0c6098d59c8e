import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isInside } from "../core/files.ts";
import type { Session } from "../core/session.ts";
import type { Change } from "./change.ts";
import { readContent } from "./install/tree.ts";
import type { Skill } from "./library.ts";
import { linksIn } from "./lint/references.ts";
import { filesBelow } from "./walk.ts";

/** Copies a shipped skill into the nest, with the Knowledge Items that it links to, so that its links stay alive. */
export function copyShipped(session: Session, change: Change, skill: Skill, to: string): void {
  const knowledge = resolve(skill.folder, "../../knowledge");
  const files = new Set(filesBelow(skill.folder).map((path) => join(skill.folder, path)));
  for (const file of files) {
    const target = join(to, relative(skill.folder, file));
    if (existsSync(target)) continue;
    const content = readContent(file, session.platform);
    change.writes.set(target, content);
    for (const { path } of file.endsWith(".md") ? linksIn(content.bytes.toString()) : []) {
      const linked = resolve(dirname(file), path);
      if (isInside(knowledge, linked) && linked !== knowledge && existsSync(linked)) files.add(linked);
    }
  }
}
