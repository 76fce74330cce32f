// The app's addresses, to and from the part of the URL after "#". Those on a paired host start with "/on/" and its id.
import { signal } from "@preact/signals";

export interface ItemName {
  project: string;
  id: string;
}

const SHELVES = ["waiting", "underway", "closed"] as const;
export type Shelf = (typeof SHELVES)[number];

export type Route =
  | {
      screen:
        | "inbox"
        | "tasks"
        | "new-task"
        | "new-item"
        | "batch"
        | "settings"
        | "phone"
        | "browser"
        | "linear"
        | "usage"
        | "pair"
        | "missing";
    }
  | { screen: "work"; shelf: Shelf }
  | { screen: "item"; project: string; id: string; file: string }
  | { screen: "history"; query: string }
  | { screen: "issues"; team: string }
  | { screen: "run" | "task" | "edit-task" | "issue"; id: string }
  | { screen: "file"; id: string; path: string; fragment: string };

export const PAIR = "#/pair";

export function routesOn(host: () => string) {
  const at = (path: string) => (host() ? `#/on/${host()}/${path}` : `#/${path}`);
  return {
    get inbox() {
      return at("");
    },
    get tasks() {
      return at("tasks");
    },
    get newTask() {
      return at("tasks/new");
    },
    get settings() {
      return at("settings");
    },
    get phone() {
      return at("settings/phone");
    },
    get browser() {
      return at("settings/browser");
    },
    get linear() {
      return at("settings/linear");
    },
    get usage() {
      return at("usage");
    },
    get newItem() {
      return at("work/new");
    },
    get batch() {
      return at("work/approve");
    },
    work: (shelf: Shelf = "waiting") => at(`work${search({ show: shelf === "waiting" ? "" : shelf })}`),
    item: ({ project, id }: ItemName, file = "") => at(`work/${id}${search({ project, file })}`),
    issues: (team = "") => at(`work/linear${search({ team })}`),
    issue: (key: string) => at(`work/linear/${key}`),
    history: (query = "") => at(`history${search({ q: query })}`),
    task: (id: string) => at(`tasks/${id}`),
    editTask: (id: string) => at(`tasks/${id}/edit`),
    run: (id: string) => at(`runs/${id}`),
    file: (id: string, path: string, fragment = "") => at(`runs/${id}/file${search({ path, at: fragment })}`),
  };
}

export type Routes = ReturnType<typeof routesOn>;

/** The key of the host that the present route is on, and the addresses there. */
export const routedHost = signal("");
export const to = routesOn(() => routedHost.value);

/** The host's key, and the rest with no leading slash. */
export function splitHost(hash: string): [string, string] {
  const [, host = "", rest = ""] = /^#?\/?(?:on\/(\w+)\/?)?(.*)$/s.exec(hash) ?? [];
  return [host, rest];
}

function search(fields: Record<string, string>): string {
  const given = Object.entries(fields).filter(([, value]) => value !== "");
  return given.length > 0 ? `?${new URLSearchParams(given).toString()}` : "";
}

export function parseRoute(hash: string): Route {
  const [, path = "", query = ""] = /^([^?]*)\??(.*)$/s.exec(splitHost(hash)[1]) ?? [];
  const field = (name: string) => new URLSearchParams(query).get(name) ?? "";
  const [area, id, leaf, ...rest] = path.split("/").filter(Boolean);
  if (area === undefined) return { screen: "inbox" };
  if (id === undefined) {
    if (area === "tasks" || area === "settings" || area === "usage" || area === "pair") return { screen: area };
    if (area === "work") return { screen: area, shelf: SHELVES.find((shelf) => shelf === field("show")) ?? "waiting" };
    if (area === "history") return { screen: area, query: field("q") };
  } else if (leaf === undefined) {
    if (area === "runs") return { screen: "run", id };
    if (area === "settings" && (id === "phone" || id === "browser" || id === "linear")) return { screen: id };
    if (area === "work" && id === "new") return { screen: "new-item" };
    if (area === "work" && id === "approve") return { screen: "batch" };
    if (area === "work" && id === "linear") return { screen: "issues", team: field("team") };
    if (area === "work") return { screen: "item", project: field("project"), id, file: field("file") };
    if (area === "tasks") return id === "new" ? { screen: "new-task" } : { screen: "task", id };
  } else if (rest.length === 0) {
    if (area === "runs" && leaf === "file") return { screen: "file", id, path: field("path"), fragment: field("at") };
    if (area === "work" && id === "linear") return { screen: "issue", id: leaf };
    if (area === "tasks" && leaf === "edit") return { screen: "edit-task", id };
  }
  return { screen: "missing" };
}
