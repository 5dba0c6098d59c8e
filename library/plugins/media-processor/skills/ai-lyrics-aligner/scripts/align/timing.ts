import { join } from "node:path";
import { FileError } from "../../../../../../../src/core/errors.ts";
import { inScratch } from "../../../../../../lib/helper.ts";
import { existing } from "../../../../../../lib/input.ts";
import { run, runForBytes } from "../../../../../../lib/tools.ts";
import { FRAME_SECONDS, framesOf, normalise, RATE, voicedIn } from "./features.ts";
import { distance, type State, warp } from "./warp.ts";

export interface Span {
  start: number;
  end: number;
}

export interface TimedLine extends Span {
  text: string;
  /** From 0, for no likeness to the spoken model, to 1. */
  fit: number;
  /** How long it takes, as a multiple of the spoken model. */
  pace: number;
}

const MAX_MINUTES = 30;
/** espeak-ng has a man's voice. It is tried as it is, and with its resonances raised to a woman's and a child's. */
const THROATS = [1, 1.12, 1.25];

function decode(file: string): Float32Array {
  const format = ["-vn", "-t", `${MAX_MINUTES * 60 + 1}`, "-ac", "1", "-ar", `${RATE}`, "-f", "f32le", "-"];
  const samples = new Float32Array(
    new Uint8Array(runForBytes("ffmpeg", ["-v", "error", "-i", existing(file), ...format])).buffer,
  );
  if (samples.length <= MAX_MINUTES * 60 * RATE) return samples;
  throw new FileError("too-long", {
    file,
    message: `is over ${MAX_MINUTES} minutes long.`,
    cure: "Cut it into parts.",
  });
}

/** espeak-ng's plain Mandarin voice reads out pinyin as English. */
function voiceFor(text: string, language: string | undefined): string {
  const chosen = language ?? (/\p{sc=Han}/u.test(text) ? "zh" : "en-us");
  return ["zh", "cmn"].includes(chosen) ? "cmn-latn-pinyin" : chosen;
}

function speak(lines: string[], language: string | undefined): Float32Array[] {
  return inScratch((folder) => {
    const file = join(folder, "line.wav");
    const sound = (text: string) => {
      run("espeak-ng", ["-v", voiceFor(text, language), "-b", "1", "-w", file, "--stdin"], { input: text });
      return decode(file);
    };
    const sounds = new Map([...new Set(lines)].map((text) => [text, sound(text)]));
    return lines.flatMap((text) => sounds.get(text) ?? []);
  });
}

/** The spoken lines as states, with a gap around each. */
function modelOf(lines: Float32Array[], scale: number): State[] {
  const frames = lines.flatMap((samples, line) => framesOf(samples, scale).map((frame) => ({ ...frame, line })));
  const voiced = voicedIn(frames);
  const sounds = normalise(frames, voiced)
    .map((shape, at) => ({ shape, line: frames[at]?.line ?? 0 }))
    .filter((_, at) => voiced[at]);
  return [
    { line: -1 },
    ...lines.flatMap((_, line) => [...sounds.filter((sound) => sound.line === line), { line: -1 }]),
  ];
}

/** Runs of frames that lie close together. */
function spansOf(times: number[], apart: number): number[][] {
  const runs: number[][] = [];
  for (const time of times) {
    const last = runs.at(-1);
    if (last && time - (last.at(-1) ?? 0) <= apart) last.push(time);
    else runs.push([time]);
  }
  return runs;
}

const spanOf = (times: number[]): Span => ({
  start: (times[0] ?? 0) * FRAME_SECONDS,
  end: ((times.at(-1) ?? 0) + 1) * FRAME_SECONDS,
});

/** Times each line, and finds the stretches of voice that no line accounts for. */
export function timeLines(audio: string, lines: string[], language?: string): { timed: TimedLine[]; strays: Span[] } {
  const heard = framesOf(decode(audio));
  const voiced = voicedIn(heard);
  if (!voiced.includes(true))
    throw new FileError("silent", { file: audio, message: "is silent.", cure: "Check the track." });
  const frames = normalise(heard, voiced).map((shape, at) => (voiced[at] ? shape : undefined));
  const spoken = speak(lines, language);
  const { states, path } = THROATS.map((scale) => modelOf(spoken, scale))
    .map((model) => ({ states: model, ...warp(frames, model) }))
    .reduce((best, other) => (other.cost < best.cost ? other : best));

  const timesOf = (line: number) => path.flatMap((state, time) => (state.line === line && frames[time] ? [time] : []));
  const timed = lines.map((text, line) => {
    const times = timesOf(line);
    const apart = (time: number) => distance(frames[time] as Float32Array, path[time]?.shape as Float32Array);
    const length = Math.max(1, times.length);
    return {
      text,
      ...spanOf(
        times.length > 0
          ? times
          : [
              Math.max(
                0,
                path.findLastIndex((state) => state.line >= 0 && state.line <= line),
              ),
            ],
      ),
      fit: times.reduce((sum, time) => sum + 1 - apart(time), 0) / length,
      pace: length / states.filter((state) => state.line === line).length,
    };
  });
  const strays = spansOf(timesOf(-1), 0.3 / FRAME_SECONDS).filter((times) => times.length * FRAME_SECONDS > 0.8);
  return { timed, strays: strays.map(spanOf) };
}
