import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { connection, useData } from "./api.ts";
import { lastPart, place } from "./format.ts";
import { useKeys } from "./keys.ts";
import { Memory } from "./pages/memory.tsx";
import { Overview } from "./pages/overview.tsx";
import { Review } from "./pages/review.tsx";
import { entriesOf } from "./pages/review-entries.tsx";
import { Search } from "./pages/search.tsx";
import { Server } from "./pages/server.tsx";
import { Servers } from "./pages/servers.tsx";
import { Skills } from "./pages/skills.tsx";
import { Key } from "./parts/controls.tsx";
import { Icon } from "./parts/icon.tsx";
import { Empty, Notice } from "./parts/layout.tsx";
import { Overlays } from "./parts/overlays.tsx";
import { followAddress, href, route, setQuery } from "./route.ts";
import { useStore } from "./store.ts";

const SECTIONS = ["overview", "memory", "review", "servers", "skills"] as const;
const THEMES = ["system", "light", "dark"];

function ThemeButton() {
  const [theme, setTheme] = useState(localStorage.getItem("theme") ?? "system");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  const next = () => setTheme(THEMES[THEMES.indexOf(theme) + 1] ?? "system");
  return (
    <button type="button" class="ghost" aria-label={`Theme: ${theme}`} title={`Theme: ${theme}`} onClick={next}>
      <Icon name="theme" />
    </button>
  );
}

function SearchBox() {
  const { page, query } = useStore(route);
  const box = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => box.current?.select() });
  // The box is not controlled, since writing to it would break an input method's composition.
  useEffect(() => {
    if (box.current && document.activeElement !== box.current) box.current.value = (page === "search" && query.q) || "";
  }, [page, query.q]);
  function search(): void {
    if (route.value.page !== "search") history.pushState(null, "", href("search"));
    followAddress();
    setQuery({ q: box.current?.value });
  }
  return (
    <search class="search">
      <Icon name="search" />
      <input
        ref={box}
        type="search"
        aria-label="Search everything"
        aria-keyshortcuts="/"
        placeholder="Search everything"
        onInput={search}
      />
      <Key name="/" />
    </search>
  );
}

function Dashboard() {
  const { page, query } = useStore(route);
  const lost = useStore(connection) === "lost";
  const review = useData("review", {}, "state", "memory");
  const here = useData("place", {}, "state").data;
  if (here) place.value = here;
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    scrollTo(0, 0);
    if (page !== "search") main.current?.focus({ preventScroll: true });
  }, [page, query.name]);

  const waiting = review.data ? entriesOf(review.data).length : 0;
  const pages: Record<string, preact.VNode | undefined> = {
    memory: <Memory />,
    search: <Search />,
    review: <Review review={review} />,
    servers: query.name ? <Server key={query.name} name={query.name} /> : <Servers />,
    skills: <Skills />,
  };
  return (
    <div class="shell">
      <header class="top">
        <a class="brand" href="#/" aria-label="Roost">
          <img src="/roost.svg" alt="" width={28} height={28} />
          <span class="wide-only">Roost</span>
        </a>
        <SearchBox />
        <ThemeButton />
      </header>
      <nav class="side" aria-label="Pages">
        {SECTIONS.map((name) => (
          <a key={name} href={href(name)} aria-current={name === (page || "overview") ? "page" : undefined}>
            <Icon name={name} />
            {name.charAt(0).toUpperCase() + name.slice(1)}
            {name === "review" && waiting > 0 && <span class="count">{waiting}</span>}
          </a>
        ))}
        {here && (
          <p class="where quiet small wide-only">
            <span class={`dot ${lost ? "bad" : "good"}`} /> {here.machine}
            {here.project && ` · ${lastPart(here.project)}`}
            <br />
            Roost {here.version}
          </p>
        )}
      </nav>
      <main ref={main} tabIndex={-1}>
        {lost && <Notice text="Roost is not running. This page goes on when you run `roost serve` again." />}
        {Object.hasOwn(pages, page) ? pages[page] : <Overview review={review} />}
      </main>
      <Overlays />
    </div>
  );
}

export function App() {
  if (useStore(connection) !== "locked") return <Dashboard />;
  return (
    <main class="locked">
      <h1>Roost</h1>
      <Empty icon="review" title="This page needs its token" hint="Open the whole address that `roost serve` prints." />
    </main>
  );
}
