/** An element of pandoc's JSON tree. What `c` holds depends on `t`: see Text.Pandoc.Definition. */
export interface PandocNode {
  t: string;
  c?: unknown;
}

export interface PandocDocument {
  meta: Record<string, PandocNode>;
  blocks: PandocNode[];
}

export type Attributes = [id: string, classes: string[], pairs: [string, string][]];

/** The outermost elements in a value, through any depth of plain lists. */
export function nodesIn(value: unknown): PandocNode[] {
  if (Array.isArray(value)) return value.flatMap(nodesIn);
  return typeof value === "object" && value !== null && "t" in value ? [value as PandocNode] : [];
}

/** Every element in a value, in reading order. */
export function allNodes(value: unknown): PandocNode[] {
  return nodesIn(value).flatMap((node) => [node, ...allNodes(node.c)]);
}
