import type { Command } from "commander";

const SECTIONS: Record<string, string[]> = {
  "Set up:": ["init", "connect", "disconnect", "import", "status", "doctor", "budget", "completion"],
  "Find:": ["search", "read", "index", "hint"],
  "Tools:": ["call", "server", "secret", "trust"],
  "Memory:": ["remember", "forget", "context", "handoff", "memory", "mail", "distill", "sync", "encrypt"],
  "Skills:": ["skill", "plugin", "knowledge"],
  "Work:": ["plan", "goal", "github", "learn", "rule"],
  "Serve:": ["mcp", "serve"],
};

const EXAMPLES = `
Examples:
  roost init git@github.com:you/nest.git
  roost remember "Deploys go through staging first."
  roost search "open a pull request"

Hosts also run "roost hook <host> <event>", which reads and writes their own JSON.
Add --help to any command for its flags and examples.`;

/** Sorts the commands under headings, each with one short line. */
export function arrangeHelp(program: Command): void {
  for (const command of program.commands) {
    if (!command.description()) command.description(command.commands.map((child) => child.name()).join(", "));
    command.summary(command.description().replace(/(?:[.:] .*|\.)$/s, ""));
    const heading = Object.keys(SECTIONS).find((title) => SECTIONS[title]?.includes(command.name()));
    if (heading) command.helpGroup(heading);
  }
  program.addHelpText("after", EXAMPLES);
  program.configureHelp({ ...program.configureHelp(), subcommandTerm: (command) => command.name() });
}
