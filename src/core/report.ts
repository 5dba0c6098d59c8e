/** One line of `roost status` or `roost doctor`. */
export interface Finding {
  /** What it is about, such as `sync` or `server mysql`. */
  subject: string;
  /** `waiting` needs the person; `fault` is broken. */
  state: "ok" | "waiting" | "fault";
  message: string;
  cure?: string;
}
