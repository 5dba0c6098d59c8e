import { fromMarkdown } from "mdast-util-from-markdown";
import { RoostError } from "../../../../../../../src/core/errors.ts";
import { applyEdits, type Edit } from "../../../../../../../src/skills/edits.ts";

const UNRELEASED = /unreleased|未发布/i;
const VERSION = /\d+(?:\.\d+)+(?:-[\w.]+)?/;
/** Older releases may be headed by a date alone. */
const RELEASE = new RegExp(`${VERSION.source}|\\d{4}-\\d\\d-\\d\\d`);

/** The headings of releases and of the unreleased section, and where the link definitions at the end begin. */
function outlineOf(changelog: string) {
  const nodes = fromMarkdown(changelog).children.map((node) => {
    const [start = 0, end = 0] = [node.position?.start.offset, node.position?.end.offset];
    return { type: node.type, start, end, text: changelog.slice(start, end) };
  });
  const headings = nodes.filter(
    ({ type, text }) => type === "heading" && (UNRELEASED.test(text) || RELEASE.test(text)),
  );
  const links = nodes[nodes.findLastIndex(({ type }) => type !== "definition") + 1];
  return { headings, end: links?.start ?? changelog.length };
}

export function hasRelease(changelog: string, version: string): boolean {
  return outlineOf(changelog).headings.some(({ text }) => VERSION.exec(text)?.[0] === version);
}

/** Notes are written for a page of their own, so their headings may be as high as the release's. */
function nestedBelow(depth: number, notes: string): string {
  const headings = fromMarkdown(notes).children.filter((node) => node.type === "heading");
  const shift = Math.max(0, depth + 1 - Math.min(...headings.map((heading) => heading.depth)));
  const starts = headings.map(({ position }) => position?.start.offset ?? 0).filter((at) => notes[at] === "#");
  return applyEdits(
    notes,
    starts.map((start) => ({ start, end: start, text: "#".repeat(shift) })),
  );
}

/** Puts a release above the others. What was under Unreleased must be in its notes, and is taken from there. */
export function addRelease(changelog: string, version: string, date: string, notes: string): string {
  if (hasRelease(changelog, version)) {
    throw new RoostError(
      "released",
      `The changelog already has ${version}.`,
      "Edit that section, or choose another version.",
    );
  }
  const { headings, end } = outlineOf(changelog);
  const unreleased = headings[0] && !RELEASE.test(headings[0].text) ? headings[0] : undefined;
  const latest = headings[unreleased ? 1 : 0];
  const stop = latest?.start ?? end;
  const start = unreleased?.end ?? changelog.slice(0, stop).trimEnd().length;
  const dropped = changelog
    .slice(start, stop)
    .split("\n")
    .filter((line) => !line.startsWith("#") && !notes.includes(line.trim()));
  if (dropped.length > 0) {
    const message = `These lines under Unreleased are not in the notes:\n${dropped.join("\n")}`;
    throw new RoostError("unreleased", message, "Copy them into the notes, or reword them in the changelog first.");
  }

  const model = (latest ?? unreleased)?.text ?? "## [";
  const name = model.includes("[") ? `[${version}]` : `${/ v\d/.test(model) ? "v" : ""}${version}`;
  const marks = /^#+/.exec(model)?.[0] ?? "##";
  const section = `${marks} ${name} - ${date}\n\n${nestedBelow(marks.length, notes).trim()}`;
  const edits: Edit[] = [{ start, end: stop, text: `\n\n${section}\n${stop < changelog.length ? "\n" : ""}` }];
  const compare = /^(\[unreleased\]: )(\S+\/compare\/)(\S*?)(\d+\.\d+\.\d+\S*)\.\.\.HEAD$/im.exec(changelog);
  if (compare && compare.index >= stop) {
    const [whole, label, url, prefix, previous] = compare;
    const text = `${label}${url}${prefix}${version}...HEAD\n[${version}]: ${url}${prefix}${previous}...${prefix}${version}`;
    edits.push({ start: compare.index, end: compare.index + whole.length, text });
  }
  return applyEdits(changelog, edits).trimStart();
}
