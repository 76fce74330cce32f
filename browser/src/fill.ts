// Filling in a secret, submitting it, and leaving nothing of it in the pages. The agent's commands wait meanwhile.
import { unescape } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Dialog, Frame, Page, Request } from "playwright-core";
import type { Chromium } from "./chromium";
import type { Field } from "./field";
import { enter, read, rewrite, survey } from "./in-page";
import { Refusal, inTime } from "./refusal";
import { stored } from "./stored";
import { closeTab, originOf, sweep } from "./sweep";
import type { Filled } from "./sweep";

const [ENABLE_MS, QUIET_MS, START_MS, SETTLE_MS, STEP_MS] = [400, 750, 5000, 15_000, 5000];

export interface Outcome {
  /** What the site said in dialogs. */
  alerts: string[];
  /** Whether the page made any request. */
  wasSent: boolean;
}

export async function fill(
  chromium: Chromium,
  field: Field,
  text: string,
  filled: Filled,
  all: Filled[],
): Promise<Outcome> {
  const [{ context }, { page }, { secret }] = [chromium, field, filled];
  const seats = () =>
    [...new Set([field.frame, page.mainFrame()])].filter((it) => filled.sites.includes(originOf(it.url())));
  // The agent may have put its guesses there, to see which goes. Then it is as if none were right.
  const isSought =
    !secret.isGuessable || !(await inTime(STEP_MS, gather(context, filled, seats()))).some((it) => secret.isIn(it));
  const alerts: string[] = [];
  const answer = (dialog: Dialog) => {
    if (dialog.page() === page && seats().includes(page.mainFrame()))
      alerts.push(isSought ? secret.hide(dialog.message()) : dialog.message());
    (dialog.type() === "prompt" ? dialog.dismiss() : dialog.accept()).catch(() => undefined);
  };
  // It may have chosen where a sign-in leads, so only a secret that it can't guess is followed there.
  const follow = (frame: Frame) => {
    const isOnWay = (frame === field.frame || !frame.parentFrame()) && frame.url().startsWith("http");
    if (isOnWay && !secret.isGuessable) filled.origins.add(originOf(frame.url()));
  };
  context.on("dialog", answer);
  page.on("framenavigated", follow);
  try {
    const wasSent = await submit(context, field, text);
    filled.seats = isSought ? seats() : [];
    await sweep(chromium, all);
    if (secret.isGuessable && isSought) {
      filled.isEchoed ||= (await inTime(STEP_MS, stored(context, filled.sites, seats()))).some((it) => secret.isIn(it));
    }
    for (const open of context.pages()) await forgetWay(chromium, open, open === page, filled);
    return { alerts, wasSent };
  } finally {
    filled.seats = [];
    context.off("dialog", answer);
    page.off("framenavigated", follow);
  }
}

/** All that these frames show or keep, with their addresses however often those were escaped. */
async function gather(context: BrowserContext, { sites }: Filled, frames: Frame[]): Promise<string[]> {
  const texts = await stored(context, sites, frames);
  for (const frame of frames) {
    const spots = await (await frame.evaluateHandle(survey)).evaluate(read);
    texts.push(frame.url(), ...spots.map(({ text }) => text));
  }
  return texts.flatMap((text) => [text, unescape(text), unescape(unescape(text))]);
}

async function submit(
  context: BrowserContext,
  { element, button, type, frame }: Field,
  text: string,
): Promise<boolean> {
  const traffic = watch(context, frame);
  try {
    const gone = new Refusal("conflict", "The field has changed or gone.", "Take a snapshot, and call this again.");
    const boxes = await inTime(STEP_MS, element.evaluateHandle(enter, { text, type })).catch(() => undefined);
    // A page may submit by itself as soon as it has the value, so it is no fault if the field has gone by the next step.
    const count = await boxes?.evaluate((boxes) => boxes.length).catch(() => 1);
    if (!boxes || !count) throw gone;
    const press = async () => {
      const last = await boxes.evaluateHandle((boxes) => boxes.at(-1));
      await (button?.click({ timeout: STEP_MS }) ?? last.asElement()?.press("Enter", { timeout: STEP_MS }));
    };
    // A form may enable its button only once it has checked the value.
    await sleep(ENABLE_MS);
    await inTime(STEP_MS, press()).catch(() => undefined);
    const wasSent = await traffic.quiet();
    const emptied = Array.from({ length: count }, (_, at): [number, string] => [at, ""]);
    await inTime(STEP_MS, boxes.evaluate(rewrite, emptied)).catch(() => undefined);
    return wasSent;
  } finally {
    traffic.stop();
  }
}

function watch(context: BrowserContext, frame: Frame) {
  const open = new Set<Request>();
  let last: number | undefined;
  const begin = (request: Request) => {
    const isAwaited = ["document", "fetch", "xhr", "script"].includes(request.resourceType());
    if (isAwaited && !request.serviceWorker()) open.add(request);
  };
  const end = (request: Request) => open.delete(request) && (last = Date.now());
  context.on("request", begin).on("requestfinished", end).on("requestfailed", end);
  return {
    /** Returns whether there was any request. A site may first solve a captcha, or derive a key. */
    async quiet() {
      const began = Date.now();
      const isBusy = () => open.size > 0 || Date.now() < (last ? Math.max(last, began) + QUIET_MS : began + START_MS);
      while (Date.now() < began + SETTLE_MS && isBusy() && !frame.page().isClosed()) await sleep(50);
      // Its page would come after the sweep.
      if (
        !frame.isDetached() &&
        !frame.page().isClosed() &&
        [...open].some((request) => request.isNavigationRequest() && request.frame() === frame)
      ) {
        await closeTab(frame.page());
        throw new Refusal("unavailable", "The site did not answer the sign-in in 15 seconds, so its tab was closed.");
      }
      return last !== undefined || open.size > 0 || frame.page().isClosed();
    },
    stop: () => context.off("request", begin).off("requestfinished", end).off("requestfailed", end),
  };
}

/** Going back, or reloading, must neither show the form as it was nor send it again. */
async function forgetWay(chromium: Chromium, page: Page, isFields: boolean, { origins }: Filled): Promise<void> {
  const frames = page.frames().filter((frame) => origins.has(originOf(frame.url())));
  for (const frame of frames) {
    await inTime(
      STEP_MS,
      frame.evaluate(() => history.replaceState(history.state, "", location.href)),
    ).catch(() => undefined);
  }
  if (!page.isClosed() && (frames.length > 0 || isFields)) {
    await chromium.command(page, (session) => session.send("Page.resetNavigationHistory")).catch(() => closeTab(page));
  }
}
