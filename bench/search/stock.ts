import { Database } from "../../src/search/store/sqlite.ts";
import type { Finder } from "./sets.ts";

/** FTS5 as it comes: its own stemming tokenizer, any of the query's words, and `bm25()`. */
export function stockFinder(docs: [id: string, text: string][]): Finder {
  const db = new Database(":memory:");
  db.exec("CREATE VIRTUAL TABLE docs USING fts5 (id UNINDEXED, text, tokenize='porter unicode61')");
  db.run("INSERT INTO docs SELECT value->>0, value->>1 FROM json_each(?)", JSON.stringify(docs));
  return (query, limit) => {
    const any = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))].map((word) => `"${word}"`).join(" OR ");
    const sql = "SELECT id FROM docs WHERE docs MATCH ? ORDER BY rank LIMIT ?";
    return db.all<{ id: string }>(sql, any, limit).map(({ id }) => id);
  };
}
