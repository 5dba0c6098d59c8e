import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { RoostError } from "../../../../../../../src/core/errors.ts";
import { inScratch } from "../../../../../../lib/helper.ts";
import { run } from "../../../../../../lib/tools.ts";
import { type Inspection, inspect } from "./inspect.ts";

const BROWSERS = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "microsoft-edge",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];

/** As in an <img>, the drawing runs no script and loads nothing. */
function pageFor(svg: string, width: number, height: number): string {
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; script-src 'nonce-${nonce}'`;
  return `<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${policy}">
<body style="margin:0;background:#fff"><script nonce="${nonce}">
const source = decodeURIComponent("${encodeURIComponent(svg)}");
const svg = document.body.appendChild(new DOMParser().parseFromString(source, "image/svg+xml").documentElement);
svg.style.cssText += ";display:block;width:${width}px;height:${height}px";
document.documentElement.dataset.result = encodeURIComponent(JSON.stringify((${inspect})(svg)));
</script>`;
}

/** Draws an SVG in a real browser, saves the picture as `png`, and returns what was measured. */
export function render(svg: string, width: number, height: number, png: string): Inspection {
  return inScratch((folder) => {
    const page = join(folder, "page.html");
    writeFileSync(page, pageFor(svg, width, height));
    const flags = [
      "--headless",
      "--disable-gpu",
      "--disable-background-networking",
      "--no-first-run",
      "--hide-scrollbars",
      // Chromium does not start as root with its sandbox on.
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      `--user-data-dir=${join(folder, "profile")}`,
      `--window-size=${Math.ceil(width)},${Math.ceil(height)}`,
      "--force-device-scale-factor=1.5",
      `--screenshot=${png}`,
      "--dump-dom",
    ];
    const commands = process.env.CHROME_PATH ? [process.env.CHROME_PATH] : BROWSERS;
    const result = /data-result="([^"]*)"/.exec(
      run("chromium", [...flags, pathToFileURL(page).href], { commands }),
    )?.[1];
    if (!result)
      throw new RoostError("not-rendered", "The browser could not draw the SVG.", "Open it there to see why.");
    return JSON.parse(decodeURIComponent(result)) as Inspection;
  });
}
