import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inNest, machine, skillsNamed } from "../skills/support.ts";

const PYTHON = String.raw`#!/usr/bin/env python3
"""Reads ~/.claude/skills/b/word.txt in many ways. It's a test."""
from __future__ import annotations
import os, subprocess, sys
from pathlib import Path

def show(path):
    """Prints ~/.claude/skills/b/word.txt."""
    print(open(path).read().strip())

name = "word"
show(os.path.expanduser("~/.claude/skills/b/word.txt"))
show(r"C:\Users\a\.gemini\config\skills\b\word.txt")
show('C:\\Users\\a\\.gemini\\config\\skills\\b\\word.txt')
show(Path.home() / ".claude" / "skills" / "b" / "word.txt")
show(os.path.join(os.environ["HOME"], ".codex/skills/b", "word.txt"))
show(os.environ["HOME"] + "/.codex/skills/b/word.txt")
show(f"{Path.home()}/.claude/skills/b/{name}.txt")
show("/home/a/.claude/skills/b/{}.txt".format(name))
show("/home/a/.claude/skills/b/" "word.txt")
show(Path(__file__).parent / "../b/word.txt")
sys.path.insert(0, "/Users/a/.claude/skills/b")
import lib
`;

const BASH = `#!/usr/bin/env bash
set -euo pipefail
source ~/.claude/skills/b/lib.sh # it's sourced
cd /
cat "$(cat <<END
$HOME/.claude/skills/b/word.txt
END
)"
case x in x) cat /home/a/.claude/skills/b/word.txt ;; esac
for file in ~/.claude/skills/b/*.txt; do cat "$file"; done
[ $# -eq 0 ] && cat "$WORD"
`;

test("Python and bash scripts run after a move, in a home with a space in its name", async () => {
  const laptop = machine();
  inNest(laptop, {
    ...skillsNamed("skills", "a", "b"),
    "skills/a/run.py": PYTHON,
    "skills/a/run": BASH,
    "skills/b/word.txt": "ok\n",
    "skills/b/lib.py": 'print("ok")\n',
    "skills/b/lib.sh": 'WORD="$HOME/.claude/skills/b/word.txt"\n',
  });
  expect((await laptop.json(["skill", "move", "b", "p"])).unsure).toEqual([]);
  const nest = join(laptop.root, "other home");
  renameSync(laptop.nest, nest);
  expect(await laptop.run(join(nest, "skills/a/run.py"), [])).toEqual({
    code: 0,
    stdout: "ok\n".repeat(11),
    stderr: "",
  });
  expect(await laptop.run(join(nest, "skills/a/run"), [])).toEqual({ code: 0, stdout: "ok\n".repeat(4), stderr: "" });
});
