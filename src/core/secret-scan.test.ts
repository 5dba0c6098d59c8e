import { expect, test } from "vitest";
import { findSecrets } from "./secret-scan.ts";
import { literalSecretsIn } from "./secret-values.ts";

const RANDOM = "Zk3v9QxT1bLm8RwYc2HnJ5dPfA7sUe4GiO6t";

test.each([
  `ghp_${RANDOM}`,
  `key sk-ant-api03-${RANDOM}`,
  `AKIA${"Q7ZK3V9QXT1BLM8R"}`,
  `-----BEGIN OPENSSH ${"PRIVATE"} KEY-----\n${RANDOM}`,
  "postgres://app:s3cr3tpw@db/shop",
  `Authorization: Bearer ${RANDOM}`,
  "the staging password is hunter2blue",
  "数据库密码是 hunter2blue",
  "数据库密码为：“hunter2blue”",
  "- **Password:** hunter2blue",
  "**API key**: `hunter2blue`",
  "mysql --password hunter2blue shop",
  "DB_PASS=hunter2blue",
  `figd_${RANDOM}_k3v9`,
  `xai-${RANDOM}`,
  `AWS_SECRET_ACCESS_KEY="${RANDOM}"`,
])("a secret is found in %s", (text) => {
  expect(findSecrets(`first line\n${text}`)).toHaveLength(1);
  expect(findSecrets(`first line\n${text}`)[0]?.line).toBeGreaterThan(1);
});

test.each([
  "API_KEY=${OPENAI_API_KEY}",
  "token: ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
  "postgres://user:password@localhost/db",
  "const token = auth.oauth2Token",
  "the password is in the vault",
  "commit 3924de9f83378aa28a9c12d4e1023aa28a9c12d4",
  "see task-1234567890abcdefghij1234",
  "max_token: 100000000",
  "The session token is base64url-encoded, and the password is argon2id.",
  "the API key is 256-bit",
  "![coverage](https://example.com/badge.svg?token=yZL6LtXk0A)",
  "a token 256bits long",
])("there is none in %s", (text) => {
  expect(findSecrets(text)).toEqual([]);
});

test("megabytes of near misses are scanned without backtracking", () => {
  for (const piece of ["eyJ", "://a:", "token=a", "-----BEGIN PRIVATE KEY----- ", "Bearer "]) {
    expect(findSecrets(piece.repeat(200_000))).toEqual([]);
  }
});

test("literal secrets in a server's entry are found by name and by format", () => {
  const entry = {
    args: [
      "--api-key",
      "abc123",
      "--token=def456",
      "--port",
      "8080",
      "mysql://me:pw@db/x",
      "--header",
      "X-Auth: ghi789",
    ],
    url: "https://example.com/mcp?apiKey=jkl012&page=2",
    env: {
      DB_PASSWORD: "opensesame",
      OTHER: `ghp_${RANDOM}`,
      GITHUB_TOKEN: "${TOKEN}",
      MAX_TOKENS: "4096",
      KEY_FILE: "a.pem",
      USE_AUTH: "true",
    },
    headers: { Authorization: "Bearer mno345", "x-api-key": "${K}" },
  };
  expect(literalSecretsIn(entry).map(({ path, label, value }) => `${path.join(".")} ${label} ${value}`)).toEqual([
    "args.1 api-key abc123",
    "args.2 token def456",
    "args.5 password pw",
    "args.7 X-Auth ghi789",
    "url apiKey jkl012",
    "env.DB_PASSWORD DB_PASSWORD opensesame",
    `env.OTHER OTHER ghp_${RANDOM}`,
    "headers.Authorization Authorization mno345",
  ]);
});

test("a key in the path of a URL is found, and a commit id there is not", () => {
  const url = (part: string) => ({ url: `https://example.com/api/mcp/s/${part}/mcp` });
  expect(literalSecretsIn(url(`${RANDOM}==`))).toEqual([{ path: ["url"], label: "key", value: `${RANDOM}==` }]);
  expect(literalSecretsIn(url("3924de9f83378aa28a9c12d4e1023aa28a9c12d4"))).toEqual([]);
});
