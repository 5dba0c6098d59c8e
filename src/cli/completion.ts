import type { Command } from "commander";
import * as z from "zod";
import { defineAction } from "../core/action.ts";

const SHELLS = ["bash", "zsh", "fish", "powershell"] as const;

/** Each script asks `roost __complete` with the words before the cursor, so it never goes stale. */
const SCRIPTS: Record<(typeof SHELLS)[number], string> = {
  bash: `_roost() {
  COMPREPLY=($(compgen -W "$(roost __complete "\${COMP_WORDS[@]:1:COMP_CWORD-1}")" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _roost roost`,
  zsh: `_roost() {
  compadd -- \${(f)"$(roost __complete \${words[2,CURRENT-1]})"} || _files
}
compdef _roost roost`,
  fish: "complete -c roost -a '(roost __complete (commandline -opc)[2..])'",
  powershell: `Register-ArgumentCompleter -Native -CommandName roost -ScriptBlock {
  param($word, $line, $cursor)
  $before = $line.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor }
  roost __complete @($before | ForEach-Object { "$_" }) | Where-Object { $_.StartsWith($word) }
}`,
};

export const completion = defineAction({
  name: "completion",
  description: "Print the script that completes roost's commands and flags in a shell.",
  input: z.object({ shell: z.enum(SHELLS).describe("the shell") }),
  positionals: ["shell"],
  examples: ['eval "$(roost completion bash)"', "roost completion fish > ~/.config/fish/completions/roost.fish"],
  readOnly: true,
  run: ({ shell }) => SCRIPTS[shell],
  text: (script) => script,
});

/** The commands and flags that may follow these words. */
export function candidates(program: Command, words: string[]): string[] {
  const command = words.reduce(
    (parent, word) => parent.commands.find((child) => child.name() === word) ?? parent,
    program,
  );
  const flags = [...command.options, ...program.options].flatMap(({ long }) => long ?? []);
  return [...new Set([...command.commands.map((child) => child.name()), ...flags, "--help"])];
}
