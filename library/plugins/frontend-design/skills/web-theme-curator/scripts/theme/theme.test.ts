import fc from "fast-check";
import { expect, test } from "vitest";
import { contrastFaults, typeFaults } from "./check.ts";
import { themeFrom } from "./theme.ts";

test("the theme made from any colour, on any usual scale, passes its own check", () => {
  const color = fc.nat(0xffffff).map((value) => `#${value.toString(16).padStart(6, "0")}`);
  fc.assert(
    fc.property(color, fc.constantFrom(1.125, 1.2, 1.25, 1.333, 1.5, 1.618), (brand, ratio) => {
      const theme = themeFrom(brand, ratio);
      expect([...contrastFaults(theme), ...typeFaults(theme)]).toEqual([]);
    }),
    {
      seed: 1,
      numRuns: 150,
      examples: [
        ["#ffffff", 1.25],
        ["#000000", 1.25],
        ["#ffff00", 1.25],
      ],
    },
  );
});
