import { type OutputUnit, type Schema, Validator } from "@cfworker/json-schema";
import type { Tool } from "@modelcontextprotocol/client";

const MAX_FAULTS = 5;
const SCHEMA_MAPS = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"];
const DATA = ["const", "enum", "default", "examples", "required"];

/**
 * A copy that is lenient where servers are. A `format` is an annotation, a property with a default
 * may be left out, and servers generated from OpenAPI mean their `nullable` and rarely enforce "exactly one".
 */
function lenient(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(lenient);
  if (!schema || typeof schema !== "object") return schema;
  const copy: Schema = {};
  for (const [key, value] of Object.entries(schema)) {
    // Loosening what must not match would tighten the whole.
    if (key === "not" || key === "if") {
      copy[key] = structuredClone(value);
      continue;
    }
    if (key === "format" || value === null || (key.startsWith("exclusiveM") && typeof value === "boolean")) continue;
    if (SCHEMA_MAPS.includes(key)) {
      copy[key] = Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, lenient(inner)]));
    } else copy[key === "oneOf" ? "anyOf" : key] = DATA.includes(key) ? value : lenient(value);
  }
  const declared = (schema as Schema).properties as Record<string, Schema> | undefined;
  copy.required = Array.isArray(copy.required)
    ? copy.required.filter((name) => declared?.[name]?.default === undefined)
    : [];
  if (copy.nullable === true && copy.type) copy.type = [copy.type, "null" as const].flat();
  if (copy.nullable === true && copy.enum) copy.enum = [...copy.enum, null];
  return copy;
}

function pathOf({ instanceLocation }: OutputUnit): string {
  return decodeURI(instanceLocation).slice(2).replaceAll("/", ".").replaceAll("~1", "/").replaceAll("~0", "~");
}

/** The validator also reports each enclosing schema, and a wrong property a second time as an unknown one. */
function describe(errors: OutputUnit[]): string[] {
  const enclosing =
    /^(properties|patternProperties|(additional|unevaluated)\w+|items|prefixItems|\$ref|allOf|anyOf|if)$/;
  const causes = errors.filter(({ keyword }) => !enclosing.test(keyword));
  const alternatives = errors
    .filter(({ keyword }) => keyword === "anyOf")
    .map(({ keywordLocation }) => keywordLocation);
  const specific = causes.filter(({ keyword }) => keyword !== "false").map(pathOf);
  const faults = causes.flatMap((cause) => {
    const path = pathOf(cause);
    const hedge = alternatives.some((place) => cause.keywordLocation.startsWith(`${place}/`))
      ? " (in one of its forms)"
      : "";
    if (cause.keyword === "false") {
      return specific.some((other) => `${other}.`.startsWith(`${path}.`)) ? [] : `${path}: no such argument`;
    }
    const missing = /required property "(.*)"/.exec(cause.error)?.[1];
    if (missing) return `${path ? `${path}.` : ""}${missing}: required, but missing${hedge}`;
    const words = cause.error
      .replace(/^Instance type "(\w+)" is invalid\. Expected (.*)/, "expected $2 got $1")
      .replace(/^Instance does not match any of/, "must be one of")
      .replace(/\. got/, ", got")
      .replace(/\.$/, "");
    return `${path || "arguments"}: ${words}${hedge}`;
  });
  return [...new Set(faults.length > 0 ? faults : errors.map(({ error }) => error))].slice(0, MAX_FAULTS);
}

const validators = new WeakMap<Tool, Validator>();

/** What is wrong with the arguments. A schema that cannot be applied blocks nothing: the server has the last word. */
export function argumentFaults(tool: Tool, args: Record<string, unknown>): string[] {
  try {
    let validator = validators.get(tool);
    if (!validator) {
      const draft = /draft-0\d/.test(String(tool.inputSchema.$schema)) ? "7" : "2020-12";
      validator = new Validator(lenient(tool.inputSchema) as Schema, draft, false);
      validators.set(tool, validator);
    }
    const { valid, errors } = validator.validate(args);
    return valid ? [] : describe(errors);
  } catch {
    return [];
  }
}
