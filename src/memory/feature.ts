import type { Feature } from "../core/feature.ts";

const notes = () => import("./actions/notes.ts");
const mail = () => import("./mail/actions.ts");

const handoff = async () => (await import("./actions/handoff.ts")).handoff;
const forget = async () => (await notes()).forget;
const list = async () => (await notes()).memoryList;
const history = async () => (await notes()).memoryHistory;
const restore = async () => (await notes()).memoryRestore;
const send = async () => (await mail()).mailSend;
const broadcast = async () => (await mail()).mailBroadcast;
const reply = async () => (await mail()).mailReply;
const inbox = async () => (await mail()).mailInbox;
const thread = async () => (await mail()).mailThread;
const archive = async () => (await mail()).mailArchive;

export const memory: Feature = {
  commands: {
    forget,
    context: async () => (await import("./actions/context.ts")).context,
    handoff,
    "memory list": list,
    "memory edit": async () => (await notes()).memoryEdit,
    "memory history": history,
    "memory restore": restore,
    "memory local": async () => (await import("./actions/local.ts")).memoryLocal,
    "mail send": send,
    "mail broadcast": broadcast,
    "mail reply": reply,
    "mail inbox": inbox,
    "mail thread": thread,
    "mail archive": archive,
  },
  tools: {
    handoff,
    forget,
    memory_list: list,
    memory_history: history,
    memory_restore: restore,
    mail_send: send,
    mail_broadcast: broadcast,
    mail_reply: reply,
    mail_inbox: inbox,
    mail_thread: thread,
    mail_archive: archive,
  },
  async afterSync(session) {
    await (await import("./upkeep.ts")).mendOwnFolders(session);
  },
  status: async (session) => (await import("./health.ts")).memoryFindings(session),
  news: async (session) => (await import("./context/news.ts")).news(session),
};
