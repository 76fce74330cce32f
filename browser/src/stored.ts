// What a site keeps in the browser. Some remember a password there, where a later script could read it.
import type { BrowserContext, Frame } from "playwright-core";
import { storage } from "./in-page";
import type { Filled } from "./sweep";

export const isCookieOf = (origin: string, domain: string) =>
  `.${new URL(origin).hostname}`.endsWith(domain.replace(/^\.?/, "."));

/** These sites' cookies, and the storage of these frames. */
export async function stored(context: BrowserContext, sites: string[], frames: Frame[]): Promise<string[]> {
  const cookies = (await context.cookies()).filter(({ domain }) => sites.some((site) => isCookieOf(site, domain)));
  const storages = await Promise.all(frames.map((frame) => frame.evaluate(storage).catch(() => [])));
  return [...cookies.map(({ value }) => value), ...storages.flat()];
}

/** Deletes each cookie that has one of these secrets, and returns the sites whose storage has. It closes every page. */
export async function dropSecrets(context: BrowserContext, all: Filled[]): Promise<string[]> {
  const holds = (text: string) => all.some(({ secret }) => secret.isIn(text));
  const [pages, blank, found] = [context.pages(), await context.newPage(), [] as string[]];
  // A page that is still open could write it again.
  await Promise.all(pages.map((page) => page.close()));
  for (const { name, domain, path, value } of await context.cookies()) {
    if (holds(value)) await context.clearCookies({ name, domain, path });
  }
  await blank.route("**", (route) => route.fulfill({ contentType: "text/html" }));
  for (const site of new Set(all.flatMap(({ sites }) => sites))) {
    await blank.goto(site, { waitUntil: "commit" });
    if ((await blank.evaluate(storage)).some(holds)) found.push(site);
  }
  return found;
}
