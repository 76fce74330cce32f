// A part of the benchmark: a 100 MB transcript in a phone-sized Chromium that is slowed four times.
// Prints rows of the table in docs/performance.md, and exits with 1 if a target is missed.
import { App } from "../tests/e2e/support/app.js";
import { launch, PHONE } from "../tests/e2e/support/browser.js";
import { gate, Host } from "../tests/e2e/support/host.js";

const SLOWDOWN = 4;
const OPENINGS = 7;
/** Enough to fill the page with all that it holds, and then to move that a few times. */
const WINDOWS = 7;
/** A hard flick: about ten screens a second. */
const PIXELS_A_SECOND = 8000;
/** Two frames at 60 Hz. Chromium rounds a frame's time, so figures are compared in whole milliseconds. */
const FRAME_TARGET_MS = 33;
const OPENING_TARGET = 2;
const END = "That is all.";

/** About 1 KB of what an agent writes, different each time. */
const section = (n) => `## Step ${n}: the cart's totals

I read \`src/cart/total-${n % 97}.ts\` and the tests beside it. The subtotal is **rounded before** the discount is taken off, so ${n % 13} of the orders in the fixture come out a cent too high. The [rounding rules](docs/rounding.md) say that it should happen once, at the end.

- Moved the rounding into \`total()\`, which is its only caller
- Kept the old behaviour for invoices that were *already sent*
- Added a test for an order of ${n} items with two discounts

\`\`\`ts
export function total(cart: Cart): Cents {
  const sum = subtotal(cart) - discount(cart, ${n % 50});
  return round(sum + shipping(cart));
}
\`\`\`

| Suite | Passed | Time |
|---|--:|--:|
| cart | ${n % 211} | 1.${n % 10} s |
| checkout | ${n % 89} | 3.${n % 7} s |

Both suites pass. The checkout still rounds the tax by itself, which is right for the countries that we ship to today, so I have left it alone and will look at the refunds next.

`;

async function print(host, bytes) {
  let text = "";
  for (let n = 1; text.length < bytes; n++) text += section(n);
  const run = await host.run(`${gate("go")}; cat out.md`, { title: "Fix the totals" });
  await host.reaches(run, "running");
  host.put(run, "out.md", `${text}${END}\n`);
  host.put(run, "go");
  return host.reaches(run, "succeeded");
}

/** Milliseconds from loading the run's address to the frame after the one that shows its last words. */
async function open({ page, host }, run) {
  await page.goto("about:blank");
  await page.goto(`${host.url}/#/runs/${run.id}`, { waitUntil: "commit" });
  const shows = (end) => document.querySelector(".transcript .piece:last-child > :last-child")?.textContent === end;
  await page.waitForFunction(shows, END);
  return page.evaluate(() => new Promise(requestAnimationFrame).then(() => performance.now()));
}

/** The length of each frame while `act` goes on. */
async function frames(page, act) {
  const recording = await page.evaluateHandle(() => {
    const recording = { times: [], over: false };
    const note = (time) => {
      recording.times.push(time);
      if (!recording.over) requestAnimationFrame(note);
    };
    requestAnimationFrame(note);
    return recording;
  });
  await act();
  const times = await recording.evaluate((recording) => Object.assign(recording, { over: true }).times);
  return times.slice(1).map((time, index) => time - times[index]);
}

async function scrollToTop(page, devtools) {
  for (let left; (left = await page.evaluate(() => scrollY)) > 0;) {
    const gesture = { x: 195, y: 300, yDistance: left + 1, speed: PIXELS_A_SECOND, gestureSourceType: "mouse" };
    await devtools.send("Input.synthesizeScrollGesture", gesture);
    if ((await page.evaluate(() => scrollY)) >= left) throw new Error("The page didn't scroll.");
  }
}

/** Milliseconds from the tap to the frame after the one that shows the earlier text. */
function showEarlier(page) {
  return page.locator(".conversation > .centred:first-child button").evaluate(async (button) => {
    const frame = () => new Promise(requestAnimationFrame);
    const started = performance.now();
    button.click();
    do await frame();
    while (button.ariaBusy === "true");
    await frame();
    return performance.now() - started;
  });
}

const percentile = (samples, share) => samples.toSorted((a, b) => a - b)[Math.floor(samples.length * share)];
const ms = (figure) => `${Math.round(figure)} ms`;

function row(cells, missed = false) {
  console.log(`| ${cells.join(" | ")}${missed ? " (missed)" : ""} |`);
  if (missed) process.exitCode = 1;
}

async function measure(app) {
  const { page, host } = app;
  const [short, long] = [await print(host, 10e3), await print(host, 100e6)];
  await app.signIn();
  await app.stored();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: SLOWDOWN });

  const openings = { short: [], long: [] };
  for (let round = 0; round < OPENINGS; round++) {
    openings.short.push(await open(app, short));
    openings.long.push(await open(app, long));
  }
  const [scrolling, waits] = [[], []];
  for (let window = 0; window < WINDOWS; window++) {
    scrolling.push(...(await frames(page, () => scrollToTop(page, devtools))));
    waits.push(await showEarlier(page));
  }
  if (app.faults.length > 0) throw new Error(app.faults.join("\n"));

  const [opening, floor] = [percentile(openings.long, 0.5), percentile(openings.short, 0.5)];
  const [ratio, frame] = [opening / floor, Math.round(percentile(scrolling, 0.95))];
  const measure = `Opening a 100 MB transcript in a browser slowed ${SLOWDOWN}x, against 10 KB`;
  row([measure, ms(opening), ms(floor), `${ratio.toFixed(1)}x`, `${OPENING_TARGET}x`], ratio > OPENING_TARGET);
  row(["A frame while it scrolls, 95th percentile", "", "", ms(frame), ms(FRAME_TARGET_MS)], frame > FRAME_TARGET_MS);
  row(['"Show earlier" there', "", "", ms(percentile(waits, 0.5)), ""]);
}

const host = new Host();
const browser = await launch();
try {
  await host.start();
  await measure(new App(await browser.newPage(PHONE), host));
} finally {
  await browser.close();
  await host.close();
}
