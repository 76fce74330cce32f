// Taking secrets out of the open pages, so that no snapshot, screenshot, key or click ever meets one.
import type { Frame, Page } from "playwright-core";
import type { Chromium } from "./chromium";
import { read, rewrite, survey } from "./in-page";
import { Refusal, inTime } from "./refusal";
import { hideAll } from "./secret";
import type { Secret } from "./secret";

const FRAME_MS = 10_000;
const TRIES = 3;

/** A secret that has been filled in. */
export interface Filled {
  secret: Secret;
  /** Whose pages are swept. No other page has it, and one of the agent's own could watch what is taken out. */
  origins: Set<string>;
  /** Of its field, in case the page makes that anew. */
  signature: string;
}

export const originOf = (url: string) => (URL.canParse(url) ? new URL(url).origin : "null");

/** A blank frame, or one that is written in its parent, has that one's origin. */
function ownerOf(frame: Frame): string {
  const parent = frame.url().startsWith("about:") ? frame.parentFrame() : null;
  return parent ? ownerOf(parent) : originOf(frame.url());
}

/** `fresh` is the one that was just filled in. Returns whether anything was taken out. */
export async function sweep(chromium: Chromium, all: Filled[], fresh?: Filled): Promise<boolean> {
  let found = false;
  for (const page of chromium.context.pages().filter((page) => !chromium.dialogs.has(page))) {
    for (const frame of page.frames()) {
      const its = all.filter(({ origins }) => origins.has(ownerOf(frame)));
      const secrets = its.filter((it) => it === fresh || !it.secret.isGuessable).map(({ secret }) => secret);
      const fields = its.filter(({ secret }) => chromium.secrets.includes(secret)).map(({ signature }) => signature);
      if (its.length > 0 && (await sweepUntilClean(page, frame, secrets, fields))) found = true;
    }
  }
  return found;
}

async function sweepUntilClean(page: Page, frame: Frame, secrets: Secret[], fields: string[]): Promise<boolean> {
  let found = false;
  for (let tries = 0; tries < TRIES; tries++) {
    try {
      if (frame.isDetached() || page.isClosed() || !(await inTime(FRAME_MS, sweepOnce(frame, secrets, fields))))
        return found;
      found = true;
    } catch (error) {
      // Any other error means that it went to another page meanwhile.
      if (error instanceof Refusal) break;
    }
  }
  await page.close();
  throw new Refusal("forbidden", "The page could not be cleared of a secret, so its tab was closed.");
}

/** The page's texts come here to be searched. A script there could overhear what it was asked to search for. */
async function sweepOnce(frame: Frame, secrets: Secret[], fields: string[]): Promise<boolean> {
  const spots = await frame.evaluateHandle(survey);
  const changes = (await spots.evaluate(read)).flatMap(({ text, field }, at): [number, string][] => {
    const isKnown = field && field.signature.trim() !== "" && fields.includes(field.signature);
    const isForSecrets = isKnown || (fields.length > 0 && field?.type === "password");
    const hidden = isForSecrets ? "" : hideAll(secrets, text);
    return hidden === text ? [] : [[at, hidden]];
  });
  if (changes.length > 0) await spots.evaluate(rewrite, changes);
  await spots.dispose();
  return changes.length > 0;
}
