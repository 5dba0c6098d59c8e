import { describe, expect, test } from "vitest";
import { cmdLauncher, hookCommand, launchWords, requireLaunchable, shLauncher } from "./launcher.ts";
import { hostNamed } from "./list.ts";

describe("on Windows", () => {
  const home = "C:\\Users\\a b (c) 张三's\\.roost";
  const commandFor = (host: string) => hookCommand(home, "win32", ["hook", host, "stop"], hostNamed(host).hooks!);

  test("an MCP entry goes through cmd, with a word before the first quote", () => {
    expect(launchWords(home, "win32", ["mcp"])).toEqual([
      "cmd",
      "/d",
      "/c",
      "call",
      `${home}\\bin\\roost.cmd`,
      "mcp",
      "--home",
      home,
    ]);
  });

  test("each hook is quoted for the shell that its host uses", () => {
    const [bash, powershell] = ["C:/Users/a b (c) 张三'\\''s/.roost", home.replace("'", "''")];
    expect(commandFor("claude-code")).toBe(
      `'${bash}/bin/roost' hook claude-code stop --home '${bash}' 2>/dev/null || true`,
    );
    expect(commandFor("gemini")).toBe(
      `try { & '${powershell}\\bin\\roost.cmd' hook gemini stop --home '${powershell}' 2>$null } catch {}; exit 0`,
    );
    expect(commandFor("codex")).toBe(`cmd /d /c call "${home}\\bin\\roost.cmd" hook codex stop --home "${home}"`);
  });

  test("the batch file is ASCII with CRLF, and keeps a percent sign as text", () => {
    const launcherFor = (node: string) => cmdLauncher({ node, path: [], sh: "/bin/sh" });
    expect(launcherFor(`${home}\\node.exe`)).toMatch(/^([ -~]+\r\n)+$/);
    expect(launcherFor("C:\\100% (x86)\\node.exe")).toContain('set "ROOST_NODE=C:\\100%% (x86)\\node.exe"');
  });
});

test.each([
  ["win32", /AppData.Roaming.Claude/],
  ["darwin", /Library.Application Support.Claude/],
  ["linux", /\.config.Claude/],
] as const)("a desktop host's config is where %s keeps it", (platform, place) => {
  expect(hostNamed("claude-desktop").layout({ userHome: "home", env: {}, platform }).servers[0].file).toMatch(place);
});

test("only macOS asks launchd for the SSH agent", () => {
  const surroundings = { node: "/node", path: [], sh: "/bin/sh" };
  expect(shLauncher("/app", surroundings, "darwin")).toContain("launchctl getenv SSH_AUTH_SOCK");
  expect(shLauncher("/app", surroundings, "linux")).not.toContain("launchctl");
});

test("a home that cmd would misread is refused on Windows alone", () => {
  for (const home of ["C:\\Users\\R&D", "C:\\100%", "C:\\a ^b"]) {
    expect(() => requireLaunchable(home, "win32")).toThrow("cmd misreads");
    expect(() => requireLaunchable(home, "linux")).not.toThrow();
  }
  expect(() => requireLaunchable("C:\\Users\\R & D (张三)", "win32")).not.toThrow();
});
