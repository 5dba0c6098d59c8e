import { spawnSync } from "node:child_process";
import { errorCode, RoostError } from "../../src/core/errors.ts";

/** For Debian or Ubuntu, macOS and Windows. */
const INSTALL = {
  chromium: ["sudo apt install chromium", "brew install --cask google-chrome", "winget install Google.Chrome"],
  "espeak-ng": ["sudo apt install espeak-ng", "brew install espeak-ng", "winget install eSpeak-NG.eSpeak-NG"],
  ffmpeg: ["sudo apt install ffmpeg", "brew install ffmpeg", "winget install Gyan.FFmpeg"],
  git: ["sudo apt install git", "brew install git", "winget install Git.Git"],
  "kid3-cli": ["sudo apt install kid3-cli", "brew install --cask kid3", "choco install kid3"],
  pandoc: ["conda install -c conda-forge pandoc", "brew install pandoc", "winget install JohnMacFarlane.Pandoc"],
  pdftotext: ["sudo apt install poppler-utils", "brew install poppler", "winget install oschwartz10612.Poppler"],
  typst: ["conda install -c conda-forge typst", "brew install typst", "winget install Typst.Typst"],
} as const;

type Tool = keyof typeof INSTALL;

interface Options {
  cwd?: string;
  input?: string;
  env?: Record<string, string>;
  /** The names or paths to try in turn, where a tool has several. */
  commands?: string[];
}

const TIME_LIMIT_MS = 300_000;

/** Runs a tool, whatever its exit code. A missing one fails with its install line. */
export function attempt(tool: Tool, args: string[], { commands = [tool], env, ...options }: Options = {}) {
  for (const command of commands) {
    const limits = { maxBuffer: 2 ** 30, timeout: TIME_LIMIT_MS };
    const ran = spawnSync(command, args, { ...options, ...limits, env: { ...process.env, ...env } });
    if (errorCode(ran.error) === "ENOENT") continue;
    // A tool that fails before it reads its input closes the pipe, and its own message says more.
    if (ran.error && errorCode(ran.error) !== "EPIPE") throw ran.error;
    return { ok: ran.status === 0, stdout: ran.stdout, stderr: ran.stderr.toString().trim() };
  }
  const line = INSTALL[tool][process.platform === "darwin" ? 1 : process.platform === "win32" ? 2 : 0];
  throw new RoostError("missing-tool", `${tool} is not installed, or not on the PATH.`, `Install it: ${line}`);
}

export function runForBytes(tool: Tool, args: string[], options?: Options): Buffer {
  const { ok, stdout, stderr } = attempt(tool, args, options);
  if (!ok) throw new RoostError("tool-failed", `${tool} failed: ${stderr || stdout}`);
  return stdout;
}

export function run(tool: Tool, args: string[], options?: Options): string {
  return runForBytes(tool, args, options).toString().replaceAll("\r\n", "\n");
}
