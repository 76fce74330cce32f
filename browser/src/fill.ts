// Filling in a secret, submitting it, and leaving nothing of it in the pages. The agent's commands wait meanwhile.
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserContext, Dialog, Frame, Page, Request } from "playwright-core";
import type { Chromium } from "./chromium";
import type { Field } from "./field";
import { enter, rewrite } from "./in-page";
import { Refusal, inTime } from "./refusal";
import { originOf, sweep } from "./sweep";
import type { Filled } from "./sweep";

const [QUIET_MS, SETTLE_MS, STEP_MS] = [750, 15_000, 5000];

export interface Outcome {
  /** What the site said in dialogs. */
  alerts: string[];
  /** Whether it showed the secret anywhere but in the field. */
  echoed: boolean;
}

export async function fill(
  chromium: Chromium,
  field: Field,
  text: string,
  filled: Filled,
  all: Filled[],
): Promise<Outcome> {
  const { context } = chromium;
  const alerts: string[] = [];
  const answer = (dialog: Dialog) => {
    alerts.push(filled.secret.hide(dialog.message()));
    (dialog.type() === "beforeunload" ? dialog.accept() : dialog.dismiss()).catch(console.error);
  };
  // The agent may have chosen where a sign-in leads, so only a secret that it can't guess is followed there.
  const follow = (frame: Frame) => filled.secret.isGuessable || filled.origins.add(originOf(frame.url()));
  context.on("dialog", answer);
  field.page.on("framenavigated", follow);
  try {
    await submit(context, field, text);
    let echoed = await sweep(chromium, all, filled);
    for (const page of context.pages()) if (await forgetWay(chromium, page, field, filled)) echoed = true;
    return { alerts, echoed };
  } finally {
    context.off("dialog", answer);
    field.page.off("framenavigated", follow);
  }
}

async function submit(context: BrowserContext, { element, button, type, frame }: Field, text: string): Promise<void> {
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
    await inTime(STEP_MS, press()).catch(() => undefined);
    await traffic.quiet();
    const emptied = Array.from({ length: count }, (_, at): [number, string] => [at, ""]);
    await inTime(STEP_MS, boxes.evaluate(rewrite, emptied)).catch(() => undefined);
  } finally {
    traffic.stop();
  }
}

function watch(context: BrowserContext, frame: Frame) {
  const open = new Set<Request>();
  let last = Date.now();
  const begin = (request: Request) => {
    const isAwaited = ["document", "fetch", "xhr", "script"].includes(request.resourceType());
    if (isAwaited && !request.serviceWorker()) open.add(request);
  };
  const end = (request: Request) => open.delete(request) && (last = Date.now());
  context.on("request", begin).on("requestfinished", end).on("requestfailed", end);
  return {
    async quiet() {
      const until = (last = Date.now()) + SETTLE_MS;
      while (Date.now() < until && (open.size > 0 || Date.now() < last + QUIET_MS)) await sleep(50);
      // Its page would come after the sweep.
      if ([...open].some((request) => request.isNavigationRequest() && request.frame() === frame)) {
        await frame.page().close();
        throw new Refusal("unavailable", "The site did not answer the sign-in in 15 seconds, so its tab was closed.");
      }
    },
    stop: () => context.off("request", begin).off("requestfinished", end).off("requestfailed", end),
  };
}

/** Going back, or reloading, must neither show the form as it was nor send it again. Returns whether the address had it. */
async function forgetWay(chromium: Chromium, page: Page, field: Field, { secret, origins }: Filled): Promise<boolean> {
  const frames = page.frames().filter((frame) => origins.has(originOf(frame.url())));
  let found = false;
  for (const frame of frames) {
    const { href, pathname } = new URL(frame.url());
    const address = !secret.isIn(href) ? href : secret.isIn(pathname) ? "/" : pathname;
    found ||= address !== href;
    const replace = frame.evaluate((address) => history.replaceState(history.state, "", address), address);
    await inTime(STEP_MS, replace).catch(() => (address === href ? undefined : page.close()));
  }
  if (!page.isClosed() && (frames.length > 0 || page === field.page)) {
    await chromium.command(page, (session) => session.send("Page.resetNavigationHistory")).catch(() => page.close());
  }
  return found;
}
