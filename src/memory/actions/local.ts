import { rmSync } from "node:fs";
import * as z from "zod";
import { defineAction } from "../../core/action.ts";
import { RoostError } from "../../core/errors.ts";
import { agree } from "../../core/session.ts";
import { count } from "../../core/text.ts";
import { writeAtomic } from "../../core/write.ts";
import { projectOf } from "../../nest/project.ts";
import { requestSync } from "../../nest/schedule.ts";
import { ensureWritable } from "../../nest/writable.ts";
import { catalogOf, counts } from "../catalog.ts";
import { noProject } from "../handoff.ts";
import { isLocal, localMark } from "../places.ts";

export const memoryLocal = defineAction({
  name: "memory local",
  description: "Mark this project local, so that its notes and handoff stay on the machine where they are saved.",
  input: z.object({ off: z.boolean().optional().describe("let its new notes sync again") }),
  examples: ["roost memory local", "roost memory local --off"],
  async run({ off }, session) {
    const project = projectOf(session)?.id;
    if (!project) throw noProject();
    ensureWritable(session);
    if (!off) writeAtomic(localMark(session, project), "");
    else if (isLocal(session, project)) {
      if (!(await agree(session, `Sync the new notes of ${project}, from every machine?`))) {
        throw new RoostError("declined", `${project} is still local.`, "Add --yes to change that.");
      }
      rmSync(localMark(session, project));
    }
    requestSync(session);
    const earlier = catalogOf(session).notes.filter((note) => note.project === project && counts(note) && !note.local);
    return { project, local: !off, inNest: earlier.length };
  },
  text({ project, local, inNest }) {
    if (!local) return `New notes of ${project} sync. Those saved while it was local stay where they are.`;
    const earlier = inNest > 0 ? ` The nest and its history still hold ${count(inNest, "earlier note")} of it.` : "";
    return `${project} is local: from now on its notes stay on the machine where they are saved.${earlier}`;
  },
});
