export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Insertions at one place keep their order, and removals may overlap. A replacement inside an earlier edit is left out. */
export function applyEdits(source: string, edits: Edit[]): string {
  const covers = ({ start, end }: Edit) => Number(end > start);
  let result = "";
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || covers(a) - covers(b))) {
    if (edit.start < done && edit.text && covers(edit)) continue;
    result += source.slice(done, edit.start) + edit.text;
    done = Math.max(done, edit.end);
  }
  return result + source.slice(done);
}
