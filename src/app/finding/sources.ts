import { readToolRef, toolSource } from "../../gateway/search/source.ts";
import type { Reader, Source } from "../../search/source.ts";
import { knowledgeSource, readKnowledge, readSkill, skillSource } from "../../skills/source.ts";

/** Everything that can be found, with one source for each kind. */
export const sources: Source[] = [toolSource, skillSource, knowledgeSource];

/** By a ref's prefix. */
export const readers: Record<string, Reader> = { tool: readToolRef, skill: readSkill, knowledge: readKnowledge };
