import type { TimedLine } from "./timing.ts";

/** After a pause this long, in seconds, the last line is cleared from the screen. */
const BREAK = 4;
/** How long a subtitle stays after its last word. */
const LINGER = 0.3;

export function lrcTime(seconds: number): string {
  const hundredths = Math.round(seconds * 100);
  const parts = [Math.floor(hundredths / 6000), Math.floor(hundredths / 100) % 60, hundredths % 100];
  const [minutes, whole, fraction] = parts.map((part) => String(part).padStart(2, "0"));
  return `${minutes}:${whole}.${fraction}`;
}

const srtTime = (seconds: number) => new Date(Math.round(seconds * 1000)).toISOString().slice(11, 23).replace(".", ",");
const nextStart = (lines: TimedLine[], at: number) => lines[at + 1]?.start ?? Number.POSITIVE_INFINITY;

export function toLrc(lines: TimedLine[]): string {
  const entries = lines.map(({ start, end, text }, at) => {
    const clear = nextStart(lines, at) - end > BREAK ? `[${lrcTime(end + LINGER)}]\n` : "";
    return `[${lrcTime(start)}]${text}\n${clear}`;
  });
  return entries.join("");
}

export function toSrt(lines: TimedLine[]): string {
  const cues = lines.map(
    ({ start, end, text }, at) =>
      `${at + 1}\n${srtTime(start)} --> ${srtTime(Math.min(end + LINGER, nextStart(lines, at)))}\n${text}\n`,
  );
  return cues.join("\n");
}
