export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Applies edits that do not overlap. Insertions at one place keep their order. */
export function applyEdits(source: string, edits: Edit[]): string {
  let result = "";
  let done = 0;
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += source.slice(done, start) + text;
    done = Math.max(done, end);
  }
  return result + source.slice(done);
}
