import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Machine } from "./machine.ts";

const RATE = 16_000;

export interface Recording {
  /** A flite voice, or "espeak:" and an espeak-ng one. flite shares nothing with the synthesiser that aligns. */
  voice: string;
  /** Seconds of silence before each line, used in turn. */
  pauses: number[];
  /** The speed of each line, used in turn. */
  tempos?: number[];
  /** An ffmpeg source to mix in. */
  backing?: string;
}

/** Writes vocals.wav, and returns when each line starts and ends, in seconds. */
export function record(on: Machine, lines: string[], { voice, pauses, tempos = [1], backing }: Recording) {
  const tool = (name: string, args: string[], input?: Buffer) =>
    execFileSync(name, args, { env: on.env, cwd: on.root, input, maxBuffer: 2 ** 30 });
  const raw = ["-f", "s16le", "-ar", `${RATE}`, "-ac", "1"];
  const trim = "silenceremove=start_periods=1:start_threshold=-45dB,areverse";
  const chunks: Buffer[] = [];
  let clock = 0;
  const times = lines.map((line, at) => {
    if (voice.startsWith("espeak:")) tool("espeak-ng", ["-v", voice.slice(7), "-w", "line.wav", line]);
    else tool("flite", ["-voice", voice, "-t", line, "-o", "line.wav"]);
    const filters = `atempo=${tempos[at % tempos.length]},${trim},${trim}`;
    const sound = tool("ffmpeg", ["-v", "error", "-i", "line.wav", "-af", filters, ...raw, "-"]);
    const silence = Buffer.alloc(2 * Math.round(RATE * (pauses[at % pauses.length] ?? 0)));
    chunks.push(silence, sound);
    const start = clock + silence.length / 2 / RATE;
    clock = start + sound.length / 2 / RATE;
    return { start, end: clock };
  });
  const mix = backing ? ["-f", "lavfi", "-i", backing, "-filter_complex", "amix=duration=first"] : [];
  const whole = Buffer.concat([...chunks, Buffer.alloc(4 * RATE)]);
  tool("ffmpeg", ["-v", "error", "-y", ...raw, "-i", "-", ...mix, join(on.home, "vocals.wav")], whole);
  return times;
}

/** When each line of an LRC file starts. */
export function startsIn(lrc: string): number[] {
  return [...lrc.matchAll(/^\[(\d+):([\d.]+)\]./gm)].map(
    ([, minutes, seconds]) => Number(minutes) * 60 + Number(seconds),
  );
}
