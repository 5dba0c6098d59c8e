import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Machine } from "../../support/machine.ts";
import { type Recording, record, startsIn } from "../../support/speech.ts";
import { sh, skill, workbench } from "./skill.ts";

const [tagger, aligner] = ["audio-metadata-manager", "ai-lyrics-aligner"].map(skill);

const bytesOf = (on: Machine, file: string) => readFileSync(join(on.home, file));
const probe = async (on: Machine, file: string) =>
  JSON.parse((await sh(on, `ffprobe -v error -of json -show_format -show_streams "${file}"`)).stdout);
const tagsOf = async (on: Machine, file: string) =>
  Object.fromEntries(
    Object.entries((await probe(on, file)).format.tags).map(([name, value]) => [name.toLowerCase(), value]),
  );
const picture = (on: Machine, color: string, file: string) =>
  sh(on, `ffmpeg -v error -y -f lavfi -i color=${color}:s=64x64 -frames:v 1 ${file}`);

test("an album is tagged in three formats, and its audio stays bit for bit", async () => {
  const on = workbench();
  const files = ["album/01.mp3", "album/02 夜.flac", "album/03.m4a"];
  await sh(on, "mkdir album");
  for (const file of files)
    await sh(
      on,
      `ffmpeg -v error -f lavfi -i anoisesrc=d=2:seed=1 -metadata composer=Kept -metadata title=Old "${file}"`,
    );
  await picture(on, "red", "cover.jpg");
  on.write("01.lrc", '[00:01.00]第一行\r\n[00:02.00]It\'s "two"\r\n');
  const audio = () =>
    Promise.all(
      files.flatMap((file) =>
        ["-c copy", ""].map(
          async (how) => (await sh(on, `ffmpeg -v error -i "${file}" -map 0:a ${how} -f hash -`)).stdout,
        ),
      ),
    );
  const [before, bytes] = [await audio(), files.map((file) => bytesOf(on, file))];

  expect((await tagger.run(on, / show /)).stdout.match(/^Title: Old$/gm)).toHaveLength(3);
  expect((await tagger.run(on, /cover.jpg$/)).stdout.match(/^\+Album: 夜航$/gm)).toHaveLength(3);
  expect(files.map((file) => bytesOf(on, file))).toEqual(bytes);
  await tagger.run(on, /cover.jpg --write/);
  await tagger.run(on, /--lyrics/);

  expect(await audio()).toEqual(before);
  for (const file of files) {
    expect(await tagsOf(on, file)).toMatchObject({
      album: "夜航",
      album_artist: "Lin Hai",
      date: "2024",
      composer: "Kept",
    });
    await sh(on, `ffmpeg -v error -i "${file}" -map 0:v -c copy -f image2pipe - | cmp - cover.jpg`);
  }
  expect(await tagsOf(on, files[0]!)).toMatchObject({
    title: "Harbour",
    track: "1/3",
    "lyrics-eng": '[00:01.00]第一行\n[00:02.00]It\'s "two"',
  });
  await tagger.run(on, / cover album/);
  expect(bytesOf(on, "front.jpg")).toEqual(bytesOf(on, "cover.jpg"));
});

test("a back cover and an ID3v1 artist survive, and a misnamed file is refused", async () => {
  const on = workbench();
  await Promise.all([picture(on, "red", "cover.jpg"), picture(on, "blue", "back.png"), sh(on, "mkdir album")]);
  const tone = "ffmpeg -v error -f lavfi -i sine=d=1";
  await sh(on, `${tone} -i back.png -map 0 -map 1 -c:v copy -metadata:s:v comment="Cover (back)" album/01.mp3`);
  await sh(on, `${tone} -id3v2_version 0 album/02.mp3 && ${tone} -f ipod album/03.mp3`);
  const oldTag = Buffer.from(`TAG${"Song".padEnd(30, "\0")}Old artist`.padEnd(128, "\0"));
  on.write("album/02.mp3", Buffer.concat([bytesOf(on, "album/02.mp3"), oldTag]));
  const misnamed = bytesOf(on, "album/03.mp3");

  expect((await tagger.run(on, /cover.jpg --write/, { code: 1 })).stderr).toMatch(/03.mp3: .* it holds mov/);
  expect(bytesOf(on, "album/03.mp3")).toEqual(misnamed);
  const pictures = (await probe(on, "album/01.mp3")).streams.slice(1).map((stream: any) => stream.tags.comment);
  expect(pictures.sort()).toEqual(["Cover (back)", "Cover (front)"]);
  expect(await tagsOf(on, "album/02.mp3")).toMatchObject({ artist: "Old artist", album: "夜航" });
});

test("a value that a file would bend is refused, and a removed field is gone from every tag", async () => {
  const on = workbench();
  const tone = "ffmpeg -v error -f lavfi -i sine=d=1 -metadata shelf=kept -metadata comment=ripped -metadata date=1999";
  await sh(on, `mkdir album && ${tone} -id3v2_version 3 -write_id3v1 1 album/夜.mp3`);
  await picture(on, "red", "cover.jpg");
  const before = bytesOf(on, "album/夜.mp3");
  const set = (more: string, code: number) => tagger.run(on, /cover.jpg --write/, { more, code });
  expect((await set("--tag year=spring", 1)).stderr).toContain('cannot hold "spring" as its date');
  expect((await set("--tag 'title=Day | Night'", 1)).stderr).toContain('title cut at the "|"');
  expect(bytesOf(on, "album/夜.mp3")).toEqual(before);
  expect((await set("--tag comment= --tag track=03", 0)).stdout).toContain("--- album/夜.mp3");
  expect(bytesOf(on, "album/夜.mp3").includes("ripped")).toBe(false);
  expect(await tagsOf(on, "album/夜.mp3")).toMatchObject({ shelf: "kept" });
});

const ENGLISH = [
  "The harbour lights are fading slow",
  "I count the boats that come and go",
  "Carry me over the water",
  "Carry me over the water",
  "A paper map, a borrowed coat",
  "And every word you never wrote",
  "Oh, carry me home",
];
const CHINESE = [
  "港口的灯慢慢暗了",
  "我数着来去的船",
  "带我渡过这片海",
  "带我渡过这片海",
  "一张地图一件旧衣裳",
  "还有你没写完的信",
];

test.each<[string, string[], Recording]>([
  [
    "a woman's voice, with an intro and a break",
    ENGLISH,
    { voice: "slt", pauses: [6, 0.4, 1, 0.2, 9], tempos: [0.7, 1, 0.55, 1.2] },
  ],
  [
    "a man's voice in noise, with no pauses",
    ENGLISH,
    { voice: "rms", pauses: [0], backing: "anoisesrc=a=0.01:c=pink:seed=1" },
  ],
  ["Mandarin", CHINESE, { voice: "espeak:cmn-latn-pinyin+f3", pauses: [3, 0, 0.6], tempos: [0.6, 1.1, 0.8] }],
])("lines start within 300 ms: %s", async (_, lines, recording) => {
  const on = workbench();
  const truth = record(on, lines, recording);
  on.write("lyrics.txt", `\uFEFF[Verse]\r\n${lines.join("\r\n\r\n")}`);
  await aligner.run(on, /align.mjs/);
  const starts = startsIn(on.read("song.lrc"));
  expect(starts).toHaveLength(lines.length);
  for (const [at, { start }] of truth.entries()) expect(Math.abs(starts[at]! - start), lines[at]).toBeLessThan(0.3);

  const { packets } = JSON.parse((await sh(on, "ffprobe -v error -of json -show_packets song.srt")).stdout);
  expect(packets.map((cue: any) => Number(cue.pts_time))).toEqual(starts.map((start) => expect.closeTo(start, 2)));
  for (const [at, cue] of packets.entries())
    expect(cue.pts + cue.duration).toBeGreaterThan((truth[at]!.end - 0.3) * 1000);
});

test("a line that the text lacks, or that is not sung, is reported", async () => {
  const on = workbench();
  record(on, ENGLISH, { voice: "awb", pauses: [1] });
  on.write("lyrics.txt", ENGLISH.toSpliced(3, 1).join("\n"));
  expect((await aligner.run(on, /align.mjs/, { code: 1 })).stdout).toContain("no line accounts for");
  on.write("lyrics.txt", ENGLISH.toSpliced(2, 0, "Nobody sings this sentence at all").join("\n"));
  expect((await aligner.run(on, /align.mjs/, { code: 1 })).stdout).toMatch(
    /"Nobody sings this sentence at all" (is squeezed|sounds little)/,
  );
  await aligner.run(on, /^ffmpeg/);
  expect(statSync(join(on.env.OUT!, "wave.png")).size).toBeGreaterThan(1000);
});

for (const each of [tagger, aligner]) each.checkAllWereRun();
