import { unescape as fromUrl } from "node:querystring";

export type Redact = (text: string) => string;

/** Shorter values, such as `dev` or `true`, would blank out ordinary text and protect nothing. */
const isLong = (text: string) => text.length >= 5;

/** The ways a server is likely to print a value: as it is, in JSON, in or out of a URL, in base64, and line by line. */
function spellings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const encoded = [encodeURIComponent(bytes.toString()), new URLSearchParams({ "": secret }).toString().slice(1)];
  const lines = secret.split(/\r?\n/).filter((line) => line.length >= 16);
  return [secret, JSON.stringify(secret).slice(1, -1), ...encoded, fromUrl(secret), bytes.toString("base64"), ...lines];
}

export function redactor(secrets: string[]): Redact {
  const texts = new Set(secrets.filter(isLong).flatMap(spellings).filter(isLong));
  const longestFirst = [...texts].sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
}

/** A copy of JSON data with every string value redacted. */
export function redactData<T>(data: T, redact: Redact): T {
  return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === "string" ? redact(value) : value)));
}
