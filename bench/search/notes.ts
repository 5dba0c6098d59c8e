import { formatNote } from "../../src/nest/notes.ts";
import { SOFTWARE } from "../../src/search/language/software.ts";
import { writeNotes } from "../../test/search/library.ts";
import type { Machine } from "../../test/support/machine.ts";
import { randomFrom } from "../generate-skills.ts";
import { readCatalogs, readSet } from "./sets.ts";

const JOINTS = ["的", "之后", "不要", "先", "再", "时", "已经", "，", "需要", "在"];

/**
 * Notes that compete with tools for every word. An English one is three stretches cut from real descriptions of skills
 * and tools, so words are as frequent as in real text; one in five is Chinese, made of software words.
 */
export function generateNotes(data: string, amount: number): { date: string; text: string }[] {
  const random = randomFrom(5);
  const pick = (list: string[], skew = 1) => list[Math.floor(random() ** skew * list.length)] ?? "";
  const described = [...Object.values(readCatalogs(data)).flat(), ...readSet(data, "skillsbench-wide").docs];
  const words = described.flatMap(({ description = "" }) => description.match(/[A-Za-z][\w'-]*/g) ?? []);
  const chinese = SOFTWARE.match(/[\u4e00-\u9fff]{2,}/g) ?? [];
  const stretch = () => {
    const start = Math.floor(random() * words.length);
    return words.slice(start, start + 3 + Math.floor(random() * 7)).join(" ");
  };
  const clause = () => pick(chinese, 2) + (random() < 0.5 ? pick(JOINTS) : "");
  return Array.from({ length: amount }, (_, at) => ({
    date: new Date(Date.UTC(2025, 0, 1 + Math.floor((at / amount) * 700))).toISOString().slice(0, 10),
    text:
      at % 5 === 0 ? `${Array.from({ length: 10 }, clause).join("")}。` : `${stretch()}, ${stretch()}; ${stretch()}.`,
  }));
}

/** As `remember` writes them: 200 to a file, for twenty projects or for none. One in fifty has a key. */
export function writeGeneratedNotes(machine: Machine, notes: { date: string; text: string }[]): void {
  for (let first = 0; first < notes.length; first += 200) {
    const lines = notes.slice(first, first + 200).map(({ date, text }, step) => {
      const at = first + step;
      const project = at % 3 === 0 ? undefined : `github.com/acme/project-${at % 20}`;
      const attrs = {
        id: `n${at}`,
        at: `${date}T12:00:00Z`,
        project,
        key: at % 50 === 0 ? `fact-${at % 10_000}` : undefined,
      };
      return formatNote({ date, text, attrs }).trimEnd();
    });
    writeNotes(machine, `notes-${first / 200}`, lines);
  }
}
