import { isDateFormat } from "numfmt";

export const DAYS_FROM_1900_TO_1904 = 1462;

/** Dates become ISO 8601, since 01/02/2024 means two things. */
export function unambiguous(pattern: string): string {
  if (!isDateFormat(pattern) || /\[[hms]+\]/i.test(pattern)) return pattern;
  const codes = pattern.replace(/"[^"]*"|\[[^\]]*\]|\\./g, "");
  const time = /[hs]/i.test(codes);
  return [/[yd]/i.test(codes) || !time ? "yyyy-mm-dd" : "", time ? "hh:mm:ss" : ""].join(" ").trim();
}
