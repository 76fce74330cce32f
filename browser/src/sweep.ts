// Taking secrets out of the open pages, so that no snapshot, screenshot, key or click ever meets one.
import type { BrowserContext, Frame, Page } from "playwright-core";
import type { Chromium } from "./chromium";
import { read, rewrite, survey } from "./in-page";
import { Refusal, inTime } from "./refusal";
import { hideAll } from "./secret";
import type { Secret } from "./secret";

const FRAME_MS = 10_000;
const TRIES = 3;
const BUSY = new Refusal(
  "unavailable",
  "A page is loading or busy, and can't be checked for the password yet.",
  "Take a snapshot in a while, or leave it with `goto` or `tab-close`.",
);

/** A secret that has been filled in. */
export interface Filled {
  secret: Secret;
  /** Those of its field and its form. */
  sites: string[];
  /** Whose pages are swept. No other page has it, and one of the agent's own could watch what is taken out. */
  origins: Set<string>;
  /** Of its field, in case the page makes that anew or puts it in an address. */
  signature: string;
  parameters: string[];
  /** The frames in which a guessable one is looked for. There are none once its fill has returned. */
  seats: Frame[];
  /** A site that has shown it may show it to any script that is signed in, so that sign-in ends with this browser. */
  isEchoed: boolean;
}

export const originOf = (url: string) => (URL.canParse(url) ? new URL(url).origin : "null");

/** A blank frame, or one that is written in its parent, has that one's origin. */
function ownerOf(frame: Frame): string {
  const parent = frame.url().startsWith("about:") ? frame.parentFrame() : null;
  return parent ? ownerOf(parent) : originOf(frame.url());
}

/** Chromium would end with its last tab, and that would count as a crash. */
export async function keepOneMore(context: BrowserContext): Promise<void> {
  if (context.pages().length < 2) await context.newPage();
}

export async function closeTab(page: Page): Promise<void> {
  await keepOneMore(page.context());
  await page.close();
}

/** Returns whether anything was taken out. */
export async function sweep(chromium: Chromium, all: Filled[]): Promise<boolean> {
  let found = false;
  for (const page of chromium.context.pages().filter((page) => !chromium.dialogs.has(page))) {
    for (const frame of page.frames()) {
      const its = all.filter(({ origins }) => origins.has(ownerOf(frame)));
      const sought = its.filter(({ secret, seats }) => !secret.isGuessable || seats.includes(frame));
      const held = its.filter((filled) => chromium.filled.includes(filled));
      if (sought.length + held.length > 0 && (await sweepUntilClean(page, frame, sought, held))) found = true;
    }
  }
  return found;
}

async function sweepUntilClean(page: Page, frame: Frame, sought: Filled[], held: Filled[]): Promise<boolean> {
  let found = false;
  for (let tries = 0; tries < TRIES; tries++) {
    if (frame.isDetached() || page.isClosed()) return found;
    try {
      const changes = await inTime(
        FRAME_MS,
        Promise.all([sweepText(frame, sought, held), sweepAddress(frame, sought, held)]),
      );
      if (!changes.includes(true)) return found;
      found = true;
    } catch (error) {
      // Any other error means that it went to another page meanwhile.
      if (error instanceof Refusal) throw BUSY;
    }
  }
  await closeTab(page);
  throw new Refusal(
    "forbidden",
    "The page could not be cleared of a secret, so its tab was closed.",
    "Go on with `goto`.",
  );
}

/** The page's texts come here to be searched. A script there could overhear what it was asked to search for. */
async function sweepText(frame: Frame, sought: Filled[], held: Filled[]): Promise<boolean> {
  const [spots, secrets] = [await frame.evaluateHandle(survey), sought.map(({ secret }) => secret)];
  const changes = (await spots.evaluate(read)).flatMap(({ text, field }, at): [number, string][] => {
    for (const filled of sought) filled.isEchoed ||= filled.secret.isIn(text);
    const isIts = ({ signature }: Filled) =>
      field?.type === "password" || (signature.trim() && signature === field?.signature);
    const hidden = held.some(isIts) ? "" : hideAll(secrets, text);
    return hidden === text ? [] : [[at, hidden]];
  });
  if (changes.length > 0) await spots.evaluate(rewrite, changes);
  await spots.dispose();
  return changes.length > 0;
}

async function sweepAddress(frame: Frame, sought: Filled[], held: Filled[]): Promise<boolean> {
  if (!frame.url().startsWith("http")) return false;
  const { href, pathname, searchParams } = new URL(frame.url());
  const has = (text: string) => sought.some(({ secret }) => secret.isIn(text));
  if (!has(href) && !held.some(({ parameters }) => parameters.some((name) => searchParams.get(name)))) return false;
  await frame.evaluate((address) => history.replaceState(history.state, "", address), has(pathname) ? "/" : pathname);
  return true;
}
