import { distance } from "fastest-levenshtein";

const plain = (name: string) =>
  name
    .slice(0, 200)
    .toLowerCase()
    .replace(/[\s_.-]/g, "");

/** The names that were most likely meant, best first. A name that contains the other counts as close. */
export function nearest(typed: string, names: Iterable<string>, limit = 3): string[] {
  const wanted = plain(typed);
  const gap = (name: string) => {
    const share = distance(wanted, name) / Math.max(wanted.length, name.length, 1);
    return name.includes(wanted) || wanted.includes(name) ? share / 2 : share;
  };
  return [...names]
    .map((name) => ({ name, gap: gap(plain(name)) }))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, limit)
    .map(({ name }) => name);
}
