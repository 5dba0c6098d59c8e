// JSON.parse rounds integers past 2^53, such as Discord's ids, and Node 20 has no JSON.rawJSON to keep them with.

/** Stands before the digits while they pass as a string. No text from outside holds it. */
const MARK = `exact${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
let anyMade = false;

/** Whatever does not know of it writes the rounded number. */
class LongInteger {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
    anyMade = true;
  }

  toJSON(): number {
    return Number(this.digits);
  }
}

export const mayHoldLongIntegers = (json: string) => /(^|[:,[])\s*-?\d{16}/.test(json);

export function parseExact(json: string): unknown {
  const plain = JSON.parse(json);
  if (!mayHoldLongIntegers(json)) return plain;
  let inText = false;
  const quoted = json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inText = !inText;
    return !inText && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token;
  });
  return JSON.parse(quoted, reviving);
}

function reviving(_key: string, value: unknown): unknown {
  return typeof value === "string" && value.startsWith(MARK) ? new LongInteger(value.slice(MARK.length)) : value;
}

function marking(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const given = this[key];
  return given instanceof LongInteger ? MARK + given.digits : value;
}

/** For data that a library will write as JSON. `unmarked` then mends that text. */
export function marked<T>(data: T): T {
  return anyMade ? JSON.parse(JSON.stringify(data, marking)) : data;
}

/** For data that a library has read from JSON of `marked` data. */
export function revived<T>(data: T): T {
  return anyMade && data !== undefined ? JSON.parse(JSON.stringify(data, marking), reviving) : data;
}

export function unmarked(json: string): string {
  return anyMade ? json.replace(MARKED, "$1") : json;
}

export function stringifyExact(data: unknown, indent?: number): string {
  return unmarked(JSON.stringify(data, anyMade ? marking : undefined, indent));
}
