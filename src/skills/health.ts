import { type Diagnostic, formatDiagnostic } from "../core/errors.ts";
import type { Finding } from "../core/report.ts";
import type { Session } from "../core/session.ts";
import { count } from "../core/text.ts";
import { listPlugins } from "../nest/plugins.ts";
import { isVisible, listSkills } from "./library.ts";

/** Past this many of the person's own, the hub's descriptions start to compete. */
const CROWDED_HUB = 12;

export function skillStatus(session: Session): Finding[] {
  const problems: Diagnostic[] = [];
  const plugins = listPlugins(session, problems);
  const skills = listSkills(session, plugins).filter(isVisible);
  const hub = skills.filter((skill) => skill.state === "hub");
  const on = plugins.filter(({ state }) => state === "on").map(({ name }) => name);
  const message = `${hub.length} in the hub, ${skills.length - hub.length} more to search${on.length > 0 ? `; on: ${on.join(", ")}` : ""}`;
  const isCrowded = hub.filter((skill) => skill.origin === "nest").length > CROWDED_HUB;
  return [
    {
      subject: "skills",
      state: "ok",
      message,
      cure: isCrowded ? "`roost skill organize` proposes a smaller hub." : undefined,
    },
    ...problems.map(
      ({ cure, ...problem }): Finding => ({
        subject: "plugins",
        state: "fault",
        message: formatDiagnostic(problem),
        cure,
      }),
    ),
  ];
}

/** Only what keeps a host from loading a hub skill is a fault here. The rest is for `skill lint`. */
export async function skillDoctor(session: Session): Promise<Finding[]> {
  const { lintSkills } = await import("./lint/lint.ts");
  const library = listSkills(session).filter(isVisible);
  const chosen = library.filter((skill) => skill.state === "hub" && skill.origin === "nest");
  const { findings } = await lintSkills(session, { chosen, library }, ["routing"]);
  const broken = findings.filter(({ rule }) => ["frontmatter", "description", "missing-script"].includes(rule));
  if (broken.length === 0) return [];
  const message = `${count(broken.length, "fault")} may keep hub skills from working, first at ${broken[0]?.file}:${broken[0]?.line}`;
  return [{ subject: "skills", state: "fault", message, cure: "Run `roost skill lint --fix`." }];
}
