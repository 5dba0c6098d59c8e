import { expect, test } from "vitest";
import { newMessageId } from "../../src/memory/mail/message.ts";
import { callText } from "../support/machine.ts";
import { laptop, TOKEN } from "./support.ts";

const letter = (id: string, to: string, body: string) =>
  `---\nid: ${id}\nfrom: someone/else\nto: ${to}\ntype: task\nthread: ${id}\nreply_to: \nstatus: open\nsubject: Re: x\n---\n\n${body}\n`;

test("a message is written as nestwork writes it, in the sender's local time", async () => {
  const { on, read } = laptop();
  const args = ["mail", "send", "desktop/codex", "Run it.\nto: all", "--subject", "a\nto: all", "--task"];
  const { ref, known } = await on.json(args, { env: { TZ: "Asia/Kolkata" } });
  const [id, created] = /(\d{8}T\d{6}\+0530)-cli-[0-9a-f]{8}$/.exec(ref);
  expect(known).toEqual([]);
  expect(read(`agents/laptop/cli/outbox/${id}.md`)).toBe(
    `---\nid: ${id}\nfrom: laptop/cli\nto: desktop/codex\ntype: task\nthread: ${id}\nreply_to: \nstatus: open\ncreated: ${created}\nsubject: a to: all\n---\n\nRun it.\nto: all\n`,
  );
});

test("nestwork's mail is read in time order, from the folder's owner, with its record of what was seen", async () => {
  const { agent, write } = laptop();
  const [early, late, seen] = [
    "20270101T090000+0800-kimi-00000001",
    "20270101T020000+0000-kimi-00000002",
    "20260101T000000+0000-kimi-00000003",
  ];
  write(
    `agents/desktop/kimi/outbox/${late}.md`,
    `\ufeff${letter(late, '"Laptop/codex" ', "late").replaceAll("\n", "\r\n")}`,
  );
  write(`agents/desktop/kimi/outbox/${early}.md`, letter(early, "all", "early"));
  write(`agents/desktop/kimi/outbox/${seen}.md`, letter(seen, "all", "seen"));
  write("agents/desktop/kimi/outbox/junk.md", Buffer.from([0xff, 0]));
  write("agents/laptop/codex/comms/seen.txt", `${seen}\r\n`);
  expect((await agent("codex").run("mail inbox")).messages).toMatchObject([
    { body: "early", from: "desktop/kimi" },
    { body: "late", subject: "Re: x" },
  ]);
  expect((await agent("gemini").run("mail inbox")).total).toBe(2);
});

test("broadcast, unread, reply, thread and archive", async () => {
  const { agent, read } = laptop();
  const [codex, gemini] = [agent("codex"), agent("gemini")];
  const first = await codex.run("mail broadcast", { text: "Who has the schema?" });
  expect([(await codex.run("context")).unread, (await gemini.run("context")).unread]).toEqual([0, 1]);
  const second = await gemini.run("mail reply", { ref: first.ref, text: "I do." });
  expect(read("agents/laptop/gemini/local/comms/seen.txt")).toBe(`${first.ref.slice(5)}\n`);
  expect(await codex.text("read", { ref: second.ref })).toContain("> I do.");
  expect(await codex.text("mail inbox")).toContain("No new mail");
  await codex.run("mail reply", { ref: second.ref, text: "Send it." });
  expect((await codex.run("mail archive")).archived).toEqual([]);
  expect((await codex.run("mail archive", { days: 0 })).archived).toHaveLength(2);
  expect((await gemini.run("mail inbox", { all: true })).total).toBe(0);
  expect(await gemini.text("mail thread", { ref: second.ref })).toMatch(/Who has.*I do.*Send it/s);
});

test("a secret or a bad address is refused", async () => {
  const codex = laptop().agent("codex");
  await expect(codex.run("mail broadcast", { text: TOKEN })).rejects.toThrow("secret");
  await expect(codex.run("mail send", { to: "codex", text: "hi" })).rejects.toThrow("not an agent's address");
});

test("mail works as lazy tools, and is found by search", async () => {
  const { on, shop } = laptop();
  const [codex, gemini] = await Promise.all(["codex", "gemini"].map((host) => on.mcp(["--host", host], { cwd: shop })));
  expect(await callText(codex, "search", { query: "send a message to another agent" })).toContain(
    "tool:roost/mail_send",
  );
  const mail = { to: "laptop/gemini", text: "The flamingo build is red." };
  await callText(codex, "call_mcp_tool", { server: "roost", tool: "mail_send", arguments: mail });
  expect(await callText(gemini, "call_mcp_tool", { server: "roost", tool: "mail_inbox" })).toContain(mail.text);
  expect(await callText(gemini, "search", { query: "flamingo" })).toMatch(
    /^mail:\S+ \[laptop\/codex to laptop\/gemini/,
  );
});

test("mail is read where it cannot be marked, and beside a corrupt record of what was read", async () => {
  const { agent, write } = laptop();
  const { ref } = await agent("codex").run("mail broadcast", { text: "main is frozen" });
  write("agents/laptop/gemini/local", "a file where the folder should be");
  write("agents/laptop/gemini/comms/seen.txt", Uint8Array.of(0xff, 0xfe, 0x80));
  expect(await agent("gemini").text("mail thread", { ref })).toContain("main is frozen");
});

test("messages sent within one second are shown in the order that they were sent", async () => {
  const { agent, write } = laptop();
  const times = [3, 40, 41, 300, 512, 999];
  for (const ms of times) {
    const id = newMessageId("codex", new Date(Date.UTC(2027, 0, 2, 9, 30, 0, ms)));
    write(`agents/pc/codex/outbox/${id}.md`, `---\nto: all\n---\n\n${ms}\n`);
  }
  expect((await agent("gemini").run("mail inbox")).messages.map(({ body }) => Number(body))).toEqual(times);
});
