import { render } from "preact";
import { followChanges, takeToken } from "./api.ts";
import { followAddress } from "./route.ts";
import { App } from "./shell.tsx";

addEventListener("hashchange", () => takeToken().then(followAddress));
await takeToken();
render(<App />, document.body);
void followChanges();
