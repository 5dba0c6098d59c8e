import { createHash } from "node:crypto";
import { copyFileSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { FileError, RoostError } from "../../../../../../../src/core/errors.ts";
import { existing } from "../../../../../../lib/input.ts";
import { attempt, run } from "../../../../../../lib/tools.ts";

/** ffmpeg's name for the container that each extension promises. */
const CONTAINERS: Record<string, string> = { ".mp3": "mp3", ".flac": "flac", ".m4a": "mov", ".m4b": "mov" };
const COMMANDS = ["kid3-cli", "/Applications/kid3.app/Contents/MacOS/kid3-cli"];
const PICTURE = /^Picture\b/;

interface Tag {
  format: string;
  frames?: { name: string; value: string }[];
}

type Tags = Partial<Record<"tag1" | "tag2" | "tag3", Tag>>;
type Call = [method: string, ...parameters: string[]];

const isSame = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
const unpadded = (text: string) => text.trim().replace(/\b0+(?=\d)/g, "");

/** A scratch copy of an audio file. Kid3 edits its tags and keeps those that it does not know, as ffmpeg would not. */
export class AudioCopy {
  readonly path: string;
  readonly #folder: string;
  readonly #original: string;
  #known: Tags | undefined;

  constructor(file: string, scratch: string) {
    const extension = extname(file).toLowerCase();
    this.#original = file;
    this.#folder = mkdtempSync(join(scratch, "audio-"));
    this.path = join(this.#folder, `audio${extension}`);
    writeFileSync(this.path, readFileSync(existing(file)));
    const container = /^Input #0, (\w+)/m.exec(attempt("ffmpeg", ["-hide_banner", "-i", this.path]).stderr)?.[1];
    if (container && container === CONTAINERS[extension]) return;
    const message = `is not the MP3, FLAC or M4A that its name should say: it holds ${container ?? "no audio"}.`;
    throw new FileError("not-audio", { file, message, cure: "Give it the right extension, or convert it." });
  }

  #kid3(calls: Call[]): string {
    const flags = calls.flatMap(([method, ...params]) => ["-c", JSON.stringify({ method, params })]);
    const output = run("kid3-cli", ["-c", "timeout off", ...flags, this.path], {
      cwd: this.#folder,
      commands: COMMANDS,
    });
    if (/^\s*"error":/m.test(output))
      throw new RoostError("tool-failed", `kid3-cli failed on ${this.#original}: ${output}`);
    return output;
  }

  #get<T>(...parameters: string[]): T {
    return JSON.parse(this.#kid3([["get", ...parameters]]).replace(/^[^{]*/, "")).result;
  }

  #tags(): Tags {
    this.#known ??= this.#get<{ taggedFile: Tags }>("all", "123").taggedFile;
    return this.#known;
  }

  #pictures(): string[] {
    return (this.#tags().tag2?.frames ?? []).map(({ name }) => name).filter((name) => PICTURE.test(name));
  }

  #exportPicture(index: number): string {
    this.#kid3([["get", `picture[${index}]:picture-${index}`]]);
    return join(this.#folder, `picture-${index}`);
  }

  /** The path of the front cover, or else of the first picture. */
  cover(): string | undefined {
    const pictures = this.#pictures();
    const front = pictures.findIndex((name) => name.includes("front"));
    return pictures.length > 0 ? this.#exportPicture(Math.max(0, front)) : undefined;
  }

  /** Every tag as text, one field to a line. */
  describe(): string {
    const { tag1, tag2, tag3 } = this.#tags();
    let pictures = 0;
    const lines = [tag2, tag1, tag3].flatMap((tag) => {
      const fields = (tag?.frames ?? []).map(({ name, value }) => {
        const shown = tag === tag2 && PICTURE.test(name) ? describePicture(this.#exportPicture(pictures++)) : value;
        return `${name}: ${String(shown).replace(/\r?\n/g, "\n    ")}`;
      });
      return tag?.format ? [`[${tag.format}]`, ...fields] : [];
    });
    return `${lines.join("\n") || "(no tags)"}\n`;
  }

  /** A hash of the encoded audio, whatever surrounds it. */
  audioHash(): string {
    return run("ffmpeg", ["-v", "error", "-i", this.path, "-map", "0:a", "-c", "copy", "-f", "hash", "-"]).trim();
  }

  /** An MP3 may also have a field in ID3v1, or as a custom one of the same name, as ffmpeg writes its comment. */
  #removeCopies(name: string): Call[] {
    const { tag1, tag2 } = this.#tags();
    const calls: Call[] = tag1?.frames?.some((frame) => isSame(frame.name, name)) ? [["set", name, "", "1"]] : [];
    if (!tag2?.format?.startsWith("ID3") || !tag2.frames?.some((frame) => isSame(frame.name, name))) return calls;
    // Kid3 can address only the first custom field, where its name is also that of a standard one.
    const custom = this.#get<string | null>("TXXX.Description", "2") ?? "";
    return isSame(custom, name) ? [...calls, ["set", "TXXX", "", "2"]] : calls;
  }

  /** An empty value removes a field. */
  edit(fields: [name: string, value: string][], cover: string | undefined): void {
    const { tag1, tag2 } = this.#tags();
    // Players that find an ID3v2 tag ignore the old ID3v1, so a new one starts with all that the old one says.
    const calls: Call[] = tag1?.frames?.length && !tag2?.frames?.length ? [["syncto", "2"]] : [];
    for (const [name, value] of fields)
      calls.push(...(value ? [] : this.#removeCopies(name)), ["set", name, value, "2"]);
    if (cover) {
      copyFileSync(cover, join(this.#folder, `cover${pictureKind(cover)}`));
      const pictures = this.#pictures();
      const front = pictures.findIndex((name) => name.includes("front"));
      const index = front >= 0 ? front : pictures.length;
      calls.push(["set", `picture[${index}]:cover${pictureKind(cover)}`, "", "2"]);
    }
    this.#kid3([...calls, ["save"]]);
    this.#known = undefined;
    for (const [name, value] of new Map(fields)) this.#confirm(name, value);
  }

  /** Kid3 says nothing when it drops or bends a value that the format has no room for. */
  #confirm(name: string, value: string): void {
    const refuse = (fault: string, cure: string) => {
      throw new FileError("tag-refused", { file: this.#original, message: `${fault}, so it was left alone.`, cure });
    };
    const frames = this.#tags().tag2?.frames ?? [];
    if (!value) {
      if (frames.some((frame) => isSame(frame.name, name)))
        refuse(`has a ${name} that Kid3 cannot remove`, "Remove it in a tag editor.");
    } else if (!frames.some((frame) => unpadded(String(frame.value)) === unpadded(value))) {
      refuse(`cannot hold "${value}" as its ${name}`, "Write a date as 2024 or 2024-05-06, and a track as 3 or 3/12.");
    } else if (value.includes("|")) {
      // Kid3 splits a value at a bar and joins it again on reading, so another reader is asked.
      const seen = run("ffmpeg", ["-v", "error", "-i", this.path, "-f", "ffmetadata", "-"]).replace(/\\(.)/gs, "$1");
      if (!seen.includes(value)) refuse(`would have its ${name} cut at the "|"`, 'Write "｜" or "/" in its place.');
    }
  }
}

export function pictureKind(file: string): ".jpg" | ".png" {
  const magic = readFileSync(existing(file)).toString("hex", 0, 3);
  if (magic === "ffd8ff" || magic === "89504e") return magic === "ffd8ff" ? ".jpg" : ".png";
  throw new FileError("not-a-cover", {
    file,
    message: "is not a JPEG or PNG.",
    cure: "Convert it: players show no other kind.",
  });
}

export function describePicture(file: string): string {
  const bytes = readFileSync(file);
  return `${bytes.length} bytes, sha256 ${createHash("sha256").update(bytes).digest("hex").slice(0, 12)}`;
}
