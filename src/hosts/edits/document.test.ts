import fc from "fast-check";
import { stringify as toToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { stringify as toYaml } from "yaml";
import { Document } from "./document.ts";

const key = fc.oneof(fc.stringMatching(/^[a-z][a-z_-]{0,5}$/), fc.constantFrom("a.b", "张 三", 'q"#', "C:\\x:0"));
const leaf = fc.oneof(
  fc.string({ unit: "grapheme", maxLength: 8 }),
  fc.nat(),
  fc.boolean(),
  fc.constant(["//", "# x"]),
);
const table = (value: fc.Arbitrary<unknown>) =>
  fc.dictionary(key, value, { minKeys: 1, maxKeys: 3, noNullPrototype: true });
const settings = fc.record(
  { top: leaf, servers: table(table(fc.oneof(leaf, table(leaf)))) },
  { noNullPrototype: true },
);

/** Each prints a comment on every line that can take one. */
const PRINTERS: Record<string, (value: object) => string> = {
  "a.json": (value) => `${JSON.stringify(value, null, "\t").replace(/$/gm, " // note")}\n`,
  "flat.json": (value) => JSON.stringify(value),
  "openclaw.json": (value) =>
    JSON.stringify(value, null, 2)
      .replace(/^( *)"([a-z_]+)":/gm, "$1$2:")
      .replace(/(?<=[^,{[])\n/g, ", /* note */\n"),
  "a.toml": (value) => toToml(value).replace(/^(?=\[)/gm, "# note\n"),
  "a.yaml": (value) => `# note\n${toYaml(value, { version: "1.1", aliasDuplicateObjects: false, lineWidth: 0 })}`,
};

describe.each(Object.entries(PRINTERS))("%s", (file, print) => {
  const check = (property: (text: string, value: any, added: object) => void) =>
    fc.assert(
      fc.property(settings, table(leaf), fc.boolean(), (value, added, crlf) =>
        property(print(value).replaceAll("\n", crlf ? "\r\n" : "\n"), value, added),
      ),
      { seed: 7, numRuns: 100 },
    );

  test("adding a server and removing it gives the same bytes", () =>
    check((text, value, added) => {
      const document = new Document(text, file);
      document.set(["servers", "Roost"], added);
      expect(document.get([])).toEqual({ ...value, servers: { ...value.servers, Roost: added } });
      document.set(["servers", "Roost"], undefined);
      expect(document.text).toBe(text);
    }));

  test("removing any server leaves the others", () =>
    check((text, value) => {
      for (const name of Object.keys(value.servers)) {
        const document = new Document(text, file);
        document.set(["servers", name], undefined);
        const { [name]: _, ...others } = value.servers;
        expect(document.get(["servers"]) ?? {}).toEqual(others);
      }
    }));
});

test.each([
  ["a.json", "// nothing yet"],
  ["a.json", '{"servers": null}'],
  ["a.json", '{"servers": { // none\n}}'],
  ["a.toml", 'servers = { x = { command = "x", at = 1.5 } } # inline'],
  ["a.toml", 'servers.x.command = "x"'],
  ["a.yaml", "servers:\n"],
  ["a.yaml", "servers: {}\nlist:\n- a\n"],
  ["a.yaml", "# nothing yet\n"],
])("%s holding %j takes a server and a list", (file, text) => {
  const document = new Document(text, file);
  document.set(["servers", "roost"], { command: "r" });
  for (const at of [0, 1]) document.set(["hooks", at], { event: `e${at}` });
  document.set(["hooks", 0], undefined);
  expect(document.get([])).toMatchObject({ servers: { roost: { command: "r" } }, hooks: [{ event: "e1" }] });
  for (const kept of text.match(/(\/\/|#) .*|\n- a/g) ?? []) expect(document.text).toContain(kept);
});

test("a key of the wrong shape is refused by name", () => {
  expect(() => new Document('{"servers": []}', "a.json").set(["servers", "roost"], {})).toThrow(/servers\.roost/);
});

test("YAML keeps the spelling of numbers, and is read as Hermes reads it", () => {
  const text = `channel: 123456789012345678901
mode: 0755
more: [1_000, 1.10, 1e3, 12:30, 2026-1-2, "7", yes, ~]
base: &base
  enabled: no
  args: [y, .]
servers:
  db:
    <<: *base
`;
  const document = new Document(text, "a.yaml");
  expect(document.get(["servers", "db"])).toEqual({ enabled: false, args: ["y", "."] });
  const added = { timeout: 20, args: ["20", "no", "12:30"] };
  document.set(["servers", "roost"], added);
  expect(document.text.slice(0, text.length)).toBe(text);
  expect(document.get(["servers", "roost"])).toEqual(added);
});
