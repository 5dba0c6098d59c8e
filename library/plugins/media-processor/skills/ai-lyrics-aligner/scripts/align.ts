import { FileError } from "../../../../../../src/core/errors.ts";
import { helper, reportFaults } from "../../../../../lib/helper.ts";
import { readInput } from "../../../../../lib/input.ts";
import { save, WRITE, type Writing } from "../../../../../lib/save.ts";
import { sungLines } from "./align/lyrics.ts";
import { lrcTime, toLrc, toSrt } from "./align/subtitles.ts";
import { type TimedLine, timeLines } from "./align/timing.ts";

interface Options extends Writing {
  lrc?: string;
  srt?: string;
  language?: string;
}

function readLyrics(file: string): string[] {
  const lines = sungLines(readInput(file));
  if (lines.length > 0) return lines;
  throw new FileError("no-lyrics", { file, message: "has no lyrics.", cure: "Write one sung line on each line." });
}

function doubtsAbout(lines: TimedLine[]): string[] {
  const usual = lines.map(({ pace }) => pace).sort((a, b) => a - b)[Math.floor(lines.length / 2)] ?? 1;
  return lines.flatMap(({ start, text, fit, pace }) => {
    if (pace < usual * 0.4)
      return [`${lrcTime(start)} "${text}" is squeezed in. It, or a line near it, may not be sung.`];
    return fit < 0.5 ? [`${lrcTime(start)} "${text}" sounds little like the recording there.`] : [];
  });
}

helper((program) => {
  program
    .description("time each line of known lyrics against a vocal track")
    .argument("<audio>")
    .argument("<lyrics.txt>")
    .option("--lrc <file>", "write LRC")
    .option("--srt <file>", "write SRT")
    .option("--language <voice>", "an espeak-ng voice, such as yue, es or ko; else Mandarin or English, line by line")
    .option(...WRITE)
    .action((audio: string, lyrics: string, options: Options) => {
      const { timed, strays } = timeLines(audio, readLyrics(lyrics), options.language);
      if (options.lrc) save(options.lrc, toLrc(timed), options);
      if (options.srt) save(options.srt, toSrt(timed), options);
      if (!options.lrc && !options.srt) console.log(toLrc(timed));
      reportFaults([
        ...doubtsAbout(timed),
        ...strays.map(({ start, end }) => `${lrcTime(start)} to ${lrcTime(end)} has sound that no line accounts for.`),
      ]);
    });
});
