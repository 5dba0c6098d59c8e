import type { FetchLike } from "@modelcontextprotocol/client";
import { EnvHttpProxyAgent, type RequestInit, fetch as undiciFetch } from "undici";
import type { Session } from "../../core/session.ts";

/** Node's own fetch ignores the proxy variables, and cuts off a call or an event stream after five quiet minutes. */
export function fetchFor({ env, shared }: Session): FetchLike {
  const setting = (name: string) => env[name] || env[name.toUpperCase()] || "";
  const dispatcher = shared.once(
    fetchFor,
    () =>
      new EnvHttpProxyAgent({
        httpProxy: setting("http_proxy"),
        httpsProxy: setting("https_proxy"),
        noProxy: setting("no_proxy") === "*" ? "*" : `localhost,127.0.0.1,[::1],${setting("no_proxy")}`,
        headersTimeout: 0,
        bodyTimeout: 0,
      }),
  );
  return (url, init) => undiciFetch(url, { ...(init as RequestInit), dispatcher }) as unknown as Promise<Response>;
}
