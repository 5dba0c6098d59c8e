const LEADING_TAGS = /^(?:\s*(?:\[[^\]]*\]|【[^】]*】))+/;
const LRC_TIME = /\[(\d+):(\d+(?:\.\d+)?)\]/g;
const WORD_TIME = /<\d+:[\d.]+>/g;
const SRT_CUE = /^\d+\n[\d:,.]+ --> .*$/gm;
const PART =
  "(?:intro|verse|(?:pre-?|post-?)?chorus|bridge|outro|hook|instrumental|前奏|主歌|副歌|间奏|桥段|尾奏) ?[\\d一二三]*";
/** A bare "Bridge" may be sung, so a label needs its brackets or colon. */
const LABEL = new RegExp(`^(?:[(（]${PART}[)）]|${PART}[:：])$`, "i");
const CREDIT = /^(?:作?词|作?曲|编曲|演唱|制作人?|lyrics|music)\s*[:：]/i;

/** The lines that are sung, from plain lyrics or an old LRC or SRT file: no labels, credits or time stamps. */
export function sungLines(text: string): string[] {
  let time = 0;
  const written = text.replace(SRT_CUE, "").split(/[\r\n]/);
  const lines = written.flatMap((line) => {
    const tags = LEADING_TAGS.exec(line)?.[0] ?? "";
    const words = line.slice(tags.length).replace(WORD_TIME, "").trim();
    // LRC writes a repeated line once, with all its times.
    const times = Array.from(tags.matchAll(LRC_TIME), ([, minutes, seconds]) => Number(minutes) * 60 + Number(seconds));
    time = times[0] ?? time;
    return [time, ...times.slice(1)].map((at) => ({ at, words }));
  });
  const hasRepeats = lines.length > written.length;
  return (hasRepeats ? lines.sort((a, b) => a.at - b.at) : lines)
    .map(({ words }) => words)
    .filter((words) => /[\p{L}\p{N}]/u.test(words) && !LABEL.test(words) && !CREDIT.test(words));
}
