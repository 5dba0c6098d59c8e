/** What hosts call themselves in `clientInfo`, where that is not their name in Roost. */
const HOSTS: [RegExp, string][] = [
  [/^codex/, "codex"],
  [/^gemini-cli/, "gemini"],
  [/^qwen/, "qwen"],
  [/^antigravity/, "antigravity"],
  [/^cursor/, "cursor"],
  [/^kimi/, "kimi"],
  [/^hermes/, "hermes"],
  [/^openclaw/, "openclaw"],
  [/^(github-)?copilot/, "copilot"],
  [/^visual-studio-code/, "vscode"],
  [/^claude-ai$/, "claude-desktop"],
];

/** The host behind a client's name. An unknown client keeps its own, made safe as the name of its agent's folder. */
export function hostNamed(clientName: string): string {
  const words = clientName.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["mcp"];
  const name = [...words.join("-")].slice(0, 40).join("");
  return HOSTS.find(([pattern]) => pattern.test(name))?.[1] ?? name;
}
