// Which notifications an open app takes out of the tray.
import { signal } from "@preact/signals";
import { afterEach, expect, test, vi } from "vitest";
import { keepTray } from "../../src/state/tray";

vi.mock("../../src/state/lists", () => ({ PAGE_ITEMS: 40 }));
afterEach(() => vi.unstubAllGlobals());

test("a push that overtakes the news of its work item stays, and one that was dealt with goes", async () => {
  const closed = [];
  const shown = ["h work new", "other work old", "h work old"].map((tag) => ({ tag, close: () => closed.push(tag) }));
  const registration = { getNotifications: async () => shown };
  vi.stubGlobal("navigator", { serviceWorker: { getRegistration: async () => registration } });
  const empty = { items: signal([]), next: signal(null) };
  keepTray({
    key: "h",
    needs: { lists: [empty], waiting: empty, unread: empty, work: empty, plans: empty },
    call: async (method) => ({ items: method === "work.list" ? [{ id: "new" }] : [], next: null }),
  });
  await expect.poll(() => closed).toEqual(["h work old"]);
});
