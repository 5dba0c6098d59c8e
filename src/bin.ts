#!/usr/bin/env node
import { dirname } from "node:path";

const start = { args: process.argv.slice(2), packageRoot: dirname(import.meta.dirname) };

void import("./cli/main.ts").then(({ main }) => main(start));
