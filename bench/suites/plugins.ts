import { delimiter, join } from "node:path";
import { type Machine, REPO } from "../../test/support/machine.ts";
import { type Recording, record, startsIn } from "../../test/support/speech.ts";
import { TOOL_PATH } from "../../test/support/tools.ts";
import type { Bench, Suite } from "../harness.ts";

const script = (plugin: string, skill: string, name: string) =>
  join(REPO, "library/plugins", plugin, "skills", skill, "scripts", `${name}.mjs`);

/** Not the lines that the aligner's constants were chosen on. */
const LYRICS = [
  "Morning comes across the hill",
  "All the engines standing still",
  "Tell me why you left so soon",
  "Under that enormous moon",
  "Run, run, the river is rising",
  "Run, run, the river is rising",
  "Seven letters in a drawer",
  "I don't read them anymore",
];
const CHORD =
  "aevalsrc=0.1*(sin(2*PI*220*t)+sin(2*PI*277*t)+sin(2*PI*330*t)+sin(2*PI*660*t))*exp(-3*mod(t\\,0.5)):s=16000";
const CONDITIONS: [string, Omit<Recording, "voice">, target?: number][] = [
  ["speech with pauses", { pauses: [5, 0.3, 1, 0.1], tempos: [1, 0.6, 1.2] }, 100],
  ["speech with no pauses", { pauses: [0], tempos: [1, 0.8] }, 100],
  ["half speed, in noise, with no pauses", { pauses: [0], tempos: [0.5], backing: "anoisesrc=a=0.03:c=pink:seed=1" }],
  ["over loud chords", { pauses: [4, 0.5], backing: CHORD }],
];

async function align(machine: Machine, lines: string[], recording: Recording) {
  const truth = record(machine, lines, recording);
  machine.write("lyrics.txt", lines.join("\n"));
  const began = performance.now();
  const helper = script("media-processor", "ai-lyrics-aligner", "align");
  const starts = startsIn((await machine.run(process.execPath, [helper, "vocals.wav", "lyrics.txt"])).stdout);
  return {
    seconds: (performance.now() - began) / 1000,
    length: truth.at(-1)?.end ?? 0,
    hits: truth.map(({ start }, at) => Math.abs((starts[at] ?? Number.NaN) - start) <= 0.3),
  };
}

const percent = (hits: boolean[]) => (100 * hits.filter(Boolean).length) / hits.length;

async function alignment(bench: Bench, machine: Machine) {
  for (const [name, condition, target] of CONDITIONS) {
    const hits: boolean[] = [];
    for (const voice of ["slt", "rms", "awb", "kal16"])
      hits.push(...(await align(machine, LYRICS, { voice, ...condition })).hits);
    const row = { name: `lines within 300 ms, of ${hits.length}: ${name}`, value: percent(hits), unit: "%" };
    bench.report({ ...row, target: target ? { atLeast: target } : undefined });
  }
  const song = Array.from({ length: 6 }, () => LYRICS).flat();
  const { seconds, length, hits } = await align(machine, song, { voice: "slt", pauses: [8, 1, 1, 1], tempos: [0.8] });
  bench.report({ name: `lines within 300 ms, of ${hits.length}: a whole track`, value: percent(hits), unit: "%" });
  bench.report({
    name: "aligning that track",
    value: seconds,
    unit: "s",
    baseline: { name: "its length", value: length },
  });
}

async function merging(bench: Bench, machine: Machine) {
  const timed = async (command: string, args: string[]) => {
    const began = performance.now();
    const { code, stdout, stderr } = await machine.run(command, args);
    if (code !== 0) throw new Error(stdout + stderr);
    return (performance.now() - began) / 1000;
  };
  for (const size of [300, 3000]) {
    const paragraphs = Array.from(
      { length: size },
      (_, at) => `Part ${at}. ${LYRICS.slice(at % 4, (at % 4) + 4).join(". ")}.`,
    );
    machine.write("main.typ", paragraphs.join("\n\n"));
    machine.write(
      "edited.typ",
      paragraphs.map((text, at) => (at % 10 ? text : text.replace("soon", "early"))).join("\n\n"),
    );
    await timed("pandoc", ["main.typ", "-o", "sent.docx"]);
    await timed("pandoc", ["edited.typ", "-o", "edited.docx"]);
    const helper = script("document-publishing", "typst-archiver", "archive");
    const value = await timed(process.execPath, [helper, "merge", "main.typ", "sent.docx", "edited.docx", "--write"]);
    if (machine.read("main.typ") !== machine.read("edited.typ")) throw new Error("The merge is wrong.");
    const baseline = {
      name: "pandoc reading one file",
      value: await timed("pandoc", ["edited.docx", "-o", "back.typ"]),
    };
    bench.report({ name: `merging Word edits into ${size} paragraphs`, value, unit: "s", baseline });
  }
}

export const suite: Suite = async (bench) => {
  const machine = bench.machine();
  machine.env.PATH = [machine.env.PATH, ...TOOL_PATH].join(delimiter);
  await alignment(bench, machine);
  await merging(bench, machine);
};
