// The areas of the app: a bar at the bottom of a phone, a column at the side of a desktop.
import { useLayoutEffect } from "preact/hooks";
import { drafts } from "../phone/drafts";
import { hosts, info, reach, shown } from "../state/host";
import { route } from "../state/router";
import { to } from "../state/routes";
import type { Route, Routes } from "../state/routes";
import { waitingCount } from "../state/title";
import { SANDBOX_NAMES } from "../text/format";
import { Icon, Mark } from "./Icon";
import type { IconName } from "./Icon";

const AREAS: { name: string; icon: IconName; href: (to: Routes) => string; screens: Route["screen"][] }[] = [
  { name: "Inbox", icon: "inbox", href: (to) => to.inbox, screens: ["inbox"] },
  {
    name: "Work",
    icon: "branch",
    href: (to) => to.work(),
    screens: ["work", "item", "new-item", "batch", "issues", "issue"],
  },
  { name: "Tasks", icon: "tasks", href: (to) => to.tasks, screens: ["tasks", "task", "new-task", "edit-task"] },
  { name: "History", icon: "clock", href: (to) => to.history(), screens: ["history"] },
  {
    name: "Settings",
    icon: "sliders",
    href: (to) => to.settings,
    screens: ["settings", "phone", "browser", "linear", "usage"],
  },
];

/** The present area, on the host that has these routes. */
export function sameArea(routes: Routes): string {
  return AREAS.find(({ screens }) => screens.includes(route.peek().screen))?.href(routes) ?? routes.inbox;
}

export function Navigation() {
  const host = info.value;
  const count = hosts.value.reduce((sum, { needs }) => sum + needs.count, drafts.value.length);
  useLayoutEffect(() => {
    waitingCount.value = count;
  }, [count]);
  return (
    <nav class="navigation" aria-label="Main">
      <button type="button" class="skip button plain" onClick={() => document.querySelector("h1")?.focus()}>
        Skip to content
      </button>
      <div class="brand">
        <Mark />
        Palfrey
      </div>
      {AREAS.map(({ name, icon, href, screens }) => (
        <a key={name} href={href(to)} aria-current={screens.includes(route.value.screen) ? "page" : undefined}>
          <Icon name={icon} />
          {name}
          {name === "Inbox" && count > 0 && (
            <span class="count">
              {count}
              {hosts.value.some(({ needs }) => needs.hasMore) && "+"}
              <span class="unseen"> waiting</span>
            </span>
          )}
        </a>
      ))}
      {host && (
        <div class="host-badge" data-reach={reach.value}>
          <strong>{shown.value?.label.value}</strong>
          {reach.value === "online" ? SANDBOX_NAMES[host.sandbox.kind] : "Offline"}
        </div>
      )}
    </nav>
  );
}
