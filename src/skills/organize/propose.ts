import { RoostError } from "../../core/errors.ts";
import { peekSkill } from "../content.ts";
import type { Skill } from "../library.ts";
import { freeName, legalName } from "../names.ts";
import { cosine, type Space, spaceOf } from "../similarity.ts";
import { cluster } from "./cluster.ts";

/** Clustering compares every pair. */
const MAX_SKILLS = 5000;
const BODY_SAMPLE = 1500;

export interface Proposal {
  hub: { name: string; reason: string }[];
  plugins: { name: string; about: string[]; skills: string[] }[];
}

export interface ProposalOptions {
  hub: number;
  plugins?: number;
  uses: Map<string, number>;
  /** Names that a new plugin must not take. */
  taken: string[];
}

/** The words that most of a group shares and few others do, best first. */
function wordsFor(members: number[], { vectors, words }: Space): string[] {
  const totals = new Map<number, { weight: number; holders: number }>();
  for (const { terms, weights } of members.flatMap((member) => vectors[member] ?? [])) {
    for (const [at, term] of terms.entries()) {
      const { weight = 0, holders = 0 } = totals.get(term) ?? {};
      totals.set(term, { weight: weight + (weights[at] ?? 0), holders: holders + 1 });
    }
  }
  return [...totals]
    .map(([term, { weight, holders }]) => ({ word: words[term] ?? "", holders, score: weight * holders }))
    .filter(({ word, holders }) => word.length > 1 && holders >= members.length / 3)
    .sort((a, b) => b.score - a.score)
    .slice(0, 5)
    .map(({ word }) => word);
}

/** Skills named `pdf-merge` and `pdf-split` have said what their plugin is called. */
function sharedNameWord(names: string[]): string | undefined {
  const words = names.flatMap((name) => [...new Set(legalName(name).split("-"))]);
  return words.find(
    (word) => word.length > 1 && names.length > 1 && words.filter((other) => other === word).length > names.length / 2,
  );
}

/** The hub keeps the most used skills, then those that belong to no field. The rest are grouped by what they say. */
export function propose(skills: Skill[], options: ProposalOptions): Proposal {
  if (skills.length > MAX_SKILLS) {
    throw new RoostError(
      "too-large",
      `The hub holds over ${MAX_SKILLS} skills.`,
      "Move some to a plugin with `roost skill move` first.",
    );
  }
  const texts = skills.map(peekSkill);
  const brief = spaceOf(
    skills.map(({ name }, at) => `${name} ${texts[at]?.description || texts[at]?.body.slice(0, BODY_SAMPLE)}`),
  );
  const kinship = brief.vectors.map((vector) => {
    const scores = brief.vectors.map((other) => (other === vector ? 0 : cosine(vector, other)));
    const [first = 0, second = 0] = scores.filter((score) => score > 0).sort((a, b) => b - a);
    return first + second;
  });
  const ranked = skills
    .map(({ name }, at) => ({ name, at, uses: options.uses.get(name) ?? 0, kinship: kinship[at] ?? 0 }))
    .sort((a, b) => b.uses - a.uses || a.kinship - b.kinship);
  const hub = ranked.slice(0, options.hub).map(({ name, uses }) => {
    return {
      name,
      reason:
        uses > 0 ? `used ${uses === 1 ? "once" : `${uses} times`}` : "no use recorded, and close to no other skill",
    };
  });

  const rest = ranked.slice(options.hub).sort((a, b) => a.at - b.at);
  const wanted =
    options.plugins ?? Math.max(1, Math.min(Math.ceil(Math.sqrt(rest.length)), Math.floor(rest.length / 2), 24));
  const taken = new Set(options.taken);
  const plugins = cluster(
    rest.flatMap(({ at }) => brief.vectors[at] ?? []),
    wanted,
  ).map((group) => {
    const members = group.flatMap((index) => rest[index] ?? []);
    const names = members.map(({ name }) => name);
    const about = wordsFor(
      members.map(({ at }) => at),
      brief,
    );
    const candidates = [sharedNameWord(names), about[0], about.slice(0, 2).join("-")]
      .map((word) => legalName(word ?? ""))
      .filter(Boolean);
    const name =
      candidates.find((word) => !taken.has(word)) ?? freeName(candidates[0] ?? "misc", (word) => taken.has(word));
    taken.add(name);
    return { name, about, skills: names };
  });
  return { hub, plugins };
}
