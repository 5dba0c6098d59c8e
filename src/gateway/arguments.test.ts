import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { argumentFaults } from "./arguments.ts";

const faults = (schema: object, args: any) =>
  argumentFaults({ name: "t", inputSchema: { type: "object", ...schema } }, args);
const one = (schema: object, value: unknown) => faults({ properties: { a: schema } }, { a: value });

test.each([
  ["a known format that does not match", { type: "string", format: "uuid" }, "7"],
  ["OpenAPI's nullable", { type: "string", enum: ["x"], nullable: true }, null],
  ["a value that fits two branches of oneOf", { oneOf: [{ type: "object" }, { type: "object" }] }, {}],
  ["draft 4's exclusiveMinimum", { type: "number", minimum: 0, exclusiveMinimum: true }, 0.5],
  ["a pattern that JavaScript cannot compile", { type: "string", pattern: "(?P<x>a)" }, "a"],
  ["a reference that leads nowhere", { $ref: "https://example.invalid/s.json" }, 1],
  ["draft 3's required", { type: "object", required: true }, {}],
  ["a tuple of draft 7", { type: "array", items: [{ type: "string" }, { type: "number" }] }, ["a", 1]],
  ["not with a default inside", { not: { required: ["b"], properties: { b: { default: 1 } } } }, {}],
])("lets through %s", (_, schema, value) => {
  expect(one(schema, value)).toEqual([]);
});

test("says where each fault is", () => {
  const item = {
    type: "object",
    properties: { format: { enum: ["png", "svg"] } },
    required: ["name"],
    additionalProperties: false,
  };
  expect(
    faults(
      { properties: { items: { type: "array", items: { $ref: "#/$defs/item" } } }, $defs: { item } },
      { items: [{ format: "gif", 大小: 1 }] },
    ),
  ).toEqual([
    "items.0.name: required, but missing",
    'items.0.format: must be one of ["png","svg"]',
    "items.0.大小: no such argument",
  ]);
});

test("agrees with zod on which arguments a zod server takes", () => {
  const input = z.strictObject({
    id: z.union([z.string().min(2), z.int().min(0)]),
    mode: z.enum(["a", "b"]).default("a"),
    tags: z.array(z.string()).max(2).nullable().optional(),
  });
  const value = fc.oneof(fc.constantFrom("a", "ab", 1, -1, 0.5, null, [], ["a"], [1]), fc.jsonValue({ maxDepth: 2 }));
  const args = fc.dictionary(fc.constantFrom("id", "id", "mode", "tags", "other"), value, { maxKeys: 2 });
  // A server that publishes its output side lists `mode` as required.
  for (const io of ["input", "output"] as const) {
    const schema = z.toJSONSchema(input, { io });
    const agrees = (given: object) => (faults(schema, given).length === 0) === input.safeParse(given).success;
    fc.assert(fc.property(args, agrees), { seed: 1, numRuns: 1000 });
  }
});
