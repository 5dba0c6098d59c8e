import { basename, extname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { evaluate, parse as parseJson5 } from "@humanwhocodes/momoa";
import { parse as parseToml } from "smol-toml";
import { isCollection, parseDocument } from "yaml";
import { isObject } from "../../core/config-file.ts";
import { FileError, messageOf } from "../../core/errors.ts";
import { readText } from "../../core/files.ts";
import { editJson, nested, restoreJson } from "../../core/json-edit.ts";
import { type Path, parseJsonc, valueAt } from "../../core/jsonc.ts";
import { lineEnd } from "../../core/text.ts";
import type { Json, Peek } from "../host.ts";
import { editToml, restoreToml } from "./toml-edit.ts";

interface Format {
  name: string;
  parse(text: string, file: string): unknown;
  edit(text: string, path: Path, wanted: (path: Path) => unknown): string;
  /** Texts that may hold the value at `path` as it stands in `original`, best first. */
  restore?(text: string, path: Path, original: string): string[];
}

const json: Format = {
  name: "JSON",
  parse(text, file) {
    // Claude Code's file can run to megabytes, and the native parser is ten times quicker.
    try {
      return JSON.parse(text);
    } catch {
      return parseJsonc(text, file);
    }
  },
  edit: (text, path, wanted) => editJson(text, path, wanted(path)),
  restore: restoreJson,
};
const json5: Format = {
  ...json,
  name: "JSON5",
  parse: (text) => (text.trim() ? evaluate(parseJson5(text, { mode: "json5" })) : undefined),
};
const toml: Format = {
  name: "TOML",
  parse: (text) => parseToml(text, { integersAsBigInt: "asNeeded" }),
  edit: editToml,
  restore: restoreToml,
};
const yaml: Format = {
  name: "YAML",
  parse(text) {
    const document = parseDocument(text);
    if (document.errors[0]) throw document.errors[0];
    return document.toJS();
  },
  edit(text, path, wanted) {
    const document = parseDocument(text);
    // A key with nothing after it is null, and `setIn` goes only through collections.
    const open = path.findIndex((_, at) => at > 0 && !isCollection(document.getIn(path.slice(0, at), true)));
    const reach = open < 0 ? path : path.slice(0, open);
    if (wanted(path) === undefined) document.deleteIn(path);
    else document.setIn(reach, document.createNode(wanted(reach)));
    const indent = /^( +)[^\s#-]/m.exec(text)?.[1]?.length ?? 2;
    const indentSeq = !/^( *)[^\s#-].*:\s*\n\1- /m.test(text);
    const printed = document.toString({ indent, indentSeq, lineWidth: 0, flowCollectionPadding: false });
    return printed.replace(/\r?\n/g, lineEnd(text));
  },
};

function formatOf(file: string): Format {
  if (basename(file) === "openclaw.json") return json5;
  return { ".toml": toml, ".yaml": yaml }[extname(file)] ?? json;
}

const MEND = "Roost left it alone. Mend it, then run this command again.";

/** `file` is the name that the host knows it by, which gives its format. */
export function parseHostFile(text: string, file: string): Json {
  const format = formatOf(file);
  let root: unknown;
  try {
    root = format.parse(text, file) ?? {};
  } catch (error) {
    if (error instanceof FileError) throw error;
    const { line, linePos } = error as { line?: number; linePos?: { line: number }[] };
    const message = `bad ${format.name} (${messageOf(error).split("\n")[0]}).`;
    throw new FileError("bad-host-file", { file, line: line ?? linePos?.[0]?.line, message, cure: MEND });
  }
  if (isObject(root)) return root;
  throw new FileError("bad-host-file", { file, message: "does not hold an object of settings.", cure: MEND });
}

/** Reads hosts' files, each once. */
export function peeker(): Peek {
  const roots = new Map<string, Json>();
  return ({ file, path }) => {
    if (!roots.has(file)) roots.set(file, parseHostFile(readText(file) ?? "", file));
    return valueAt(roots.get(file), path);
  };
}

function changed(root: unknown, [key, ...rest]: Path, value: unknown, refuse: () => Error): unknown {
  if (key === undefined) return value;
  if (root === undefined || root === null) return nested([key, ...rest], value);
  if (typeof key === "number" ? !Array.isArray(root) : !isObject(root)) throw refuse();
  const inner = changed(valueAt(root, [key]), rest, value, refuse);
  if (Array.isArray(root)) return root.toSpliced(Number(key), 1, ...(inner === undefined ? [] : [inner]));
  const { [key]: _, ...others } = root as Json;
  return inner === undefined ? others : { ...root, [key]: inner };
}

/** Leaves out empty tables and lists, which TOML drops with their last member, and the order of tables in a list. */
function essence(value: unknown, unordered: boolean): unknown {
  if (Array.isArray(value)) {
    const items = value.map((item) => essence(item, unordered));
    if (unordered && value.every(isObject))
      items.sort((a, b) => String(Object.values(a ?? {})).localeCompare(String(Object.values(b ?? {}))));
    return items.length > 0 ? items : undefined;
  }
  if (!isObject(value) || value instanceof Date) return value;
  const kept = Object.entries(value).flatMap(([key, inner]) => {
    const rest = essence(inner, unordered);
    return rest === undefined ? [] : [[key, rest]];
  });
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export function isSame(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(essence(a, false), essence(b, false));
}

/** A host's settings file, changed one value at a time. */
export class Document {
  text: string;
  #root: Json;
  readonly #file: string;

  constructor(text: string, file: string) {
    this.text = text;
    this.#file = file;
    this.#root = parseHostFile(text, file);
  }

  get(path: Path): unknown {
    return valueAt(this.#root, path);
  }

  /** Undefined removes. The new text is read back, and must mean the old with just this change. */
  set(path: Path, value: unknown): void {
    const file = this.#file;
    if (value === undefined && this.get(path) === undefined) return;
    const refuse = () => {
      const message = `holds "${path.join(".")}" in a form that Roost cannot change safely.`;
      return new FileError("bad-host-file", { file, message, cure: MEND });
    };
    const format = formatOf(file);
    const wanted = changed(this.#root, path, value, refuse);
    const text = format.edit(this.text, path, (at) => (at === path ? value : valueAt(wanted, at)));
    const root = parseHostFile(text, file);
    const unordered = format === toml && typeof path.at(-1) === "number";
    if (!isDeepStrictEqual(essence(root, unordered), essence(wanted, unordered))) throw refuse();
    this.text = text;
    this.#root = root;
  }

  /** Sets a value that is missing, with the comments and layout that it has in `original` where that means the same. */
  restore(path: Path, value: unknown, original: Document): void {
    const before = this.text;
    this.set(path, value);
    if (original.get(path) === undefined) return;
    const meansTheSame = (text: string) => {
      try {
        return isDeepStrictEqual(parseHostFile(text, this.#file), this.#root);
      } catch {
        return false;
      }
    };
    this.text = formatOf(this.#file).restore?.(before, path, original.text).find(meansTheSame) ?? this.text;
  }
}
