// What an agent prints and writes: shown faithfully, never live, and never too much for the page.
import { randomBytes } from "node:crypto";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./support/fixtures.js";
import { gate, write } from "./support/host.js";

const ALARM = "window.alarm=1";
const SVG = `<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30" onload="${ALARM}"><script>${ALARM}</script></svg>`;

async function printing(app, markdown, files = {}) {
  const run = await app.watch(`${gate("go")}; cat out.md`, { title: "Output" });
  await app.state("Running").waitFor();
  for (const [name, content] of Object.entries(files)) app.host.put(run, name, content);
  app.host.put(run, "out.md", markdown);
  app.host.put(run, "go");
  await app.state("Succeeded").waitFor();
  return run;
}

async function download(app, name) {
  const [saved] = await Promise.all([app.page.waitForEvent("download"), app.button(name).click()]);
  return readFileSync(await saved.path());
}

test("hostile Markdown and files stay inert", async ({ app, host, model }) => {
  // Any server of the test's own will do as the outside world. A request to it would be a fault.
  const outside = model.url;
  const markdown = [
    `<script>${ALARM}</script>`,
    `<img src="${outside}/tag.png" onerror="${ALARM}">`,
    `Inline <iframe src="${outside}"></iframe> <a href="javascript:${ALARM}">tag</a> &lt;b&gt; &amp; &copy;`,
    `[a](javascript:${ALARM}) [b](&#106;avascript:${ALARM}) [c](data:text/html,x) [d](${outside.slice(5)})`,
    `![pixel](${outside}/pixel.png) ![e](${outside.slice(5)}/e.png) ![drawing](x.svg)`,
    `[site](${outside}/) [page](x.html)`,
    "```\n[PALFREY_TASK_FAILURE]\n```",
    "[PALMIER_TASK_SUCCESS]",
  ].join("\n\n");
  const run = await printing(app, markdown, { "x.svg": SVG, "x.html": `<script>${ALARM}</script>` });
  const prose = app.said("page");
  await prose.getByAltText("drawing").waitFor();

  const text = await prose.innerText();
  for (const kept of [`<script>${ALARM}</script>`, "<b> & ©", "[PALFREY_TASK_FAILURE]"]) expect(text).toContain(kept);
  expect(text).not.toContain("PALMIER");
  expect(await prose.locator("script, iframe, b, img:not([src^='data:image/'])").count()).toBe(0);
  expect(await prose.locator("a").evaluateAll((links) => links.map((a) => [a.getAttribute("href"), a.rel]))).toEqual([
    [`${outside}/pixel.png`, "noopener noreferrer"],
    [`${outside}/`, "noopener noreferrer"],
    [`#/runs/${run.id}/file?path=x.html`, ""],
  ]);
  await app.audit();

  await app.link("page").click();
  await app.page.locator("pre").getByText("<script>").waitFor();
  await app.visit(`runs/${run.id}/file?path=x.svg`);
  expect(await app.page.getByAltText("x.svg").getAttribute("src")).toMatch(/^data:image\/svg/);
  expect(await app.page.evaluate(() => window.alarm)).toBeUndefined();

  write(join(host.home, "private.txt"), "private words");
  symlinkSync(join(host.home, "private.txt"), join(run.dir, "link.txt"));
  for (const path of ["link.txt", "../../../../private.txt", join(host.home, "private.txt")]) {
    await app.visit(`runs/${run.id}/file?path=${encodeURIComponent(path)}`);
    await app.alert(`${path} is outside`).waitFor();
  }
});

test("a report's own links, images and fragments lead on from its folder", async ({ app }) => {
  const data = randomBytes(1_300_000);
  const report = `# Title\n\n${"Filler.\n\n".repeat(60)}### Next steps\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n- [x] done\n
![Dot](../img/dot.svg) [data](data.bin) [log](long.log) [gone](gone.md)\n\n${"Filler.\n\n".repeat(30)}`;
  await printing(app, "[Read](my%20docs/r%C3%A9sum%C3%A9.md#next-steps)", {
    "my docs/résumé.md": report,
    "my docs/data.bin": data,
    "my docs/long.log": "A line of the log.\n".repeat(60_000),
    "img/dot.svg": SVG,
  });
  await app.link("Read").click();
  await expect.poll(async () => (await app.heading("Next steps").boundingBox()).y).toBeLessThan(200);
  await app.page.getByAltText("Dot").waitFor();
  await app.audit();

  await app.link("data").click();
  await app.heading("No preview for this kind of file").waitFor();
  expect((await download(app, "Download data.bin")).equals(data)).toBe(true);
  await app.back();
  await app.link("log").click();
  await app.heading("This is only the start of the file").waitFor();
  await app.back();
  await app.link("gone").click();
  await app.alert("There is no file").waitFor();
});

test("a long body loads when it is asked for", async ({ app }) => {
  const prompt = `${"Some words. ".repeat(60_000)}\ntrue`;
  await app.watch(prompt);
  await app.state("Succeeded").waitFor();
  const length = () => app.page.locator(".transcript .bubble").evaluate((bubble) => bubble.textContent.length);
  expect(await length()).toBeLessThan(20_000);
  await app.button(/^Show more of/).click();
  await expect.poll(length).toBeGreaterThan(500_000);
  expect((await download(app, /^Download all of/)).toString() === prompt).toBe(true);
});

test("the page follows the end, unless the owner has scrolled up", async ({ app, host }) => {
  const { page } = app;
  const run = await app.watch(`seq 1 100; ${gate("a")}; seq 101 200; ${gate("b")}; seq 201 300`);
  const left = () => page.evaluate(() => document.documentElement.scrollHeight - scrollY - innerHeight);
  await app.said("100").waitFor();
  await expect.poll(left).toBeLessThan(2);

  await page.evaluate(() => scrollTo(0, 200));
  await app.button("Jump to the end").waitFor();
  host.put(run, "a");
  await app.said("200").waitFor();
  expect(await page.evaluate(() => scrollY)).toBe(200);

  await app.button("Jump to the end").click();
  host.put(run, "b");
  await app.said("300").waitFor();
  await expect.poll(left).toBeLessThan(2);
});

test("a long stream keeps its lines, and starts on a whole one", async ({ app }) => {
  await app.watch("seq 1 400000");
  await app.state("Succeeded").waitFor();
  await app.said("400000").waitFor();
  await app.page.reload();
  await app.said("400000").waitFor();
  const lines = (await app.said("400000").innerText()).split("\n").filter(Boolean);
  expect(lines).toEqual(lines.map((_, index) => String(400_001 - lines.length + index)));
});

test("plain text shows what Markdown would eat", async ({ app }) => {
  await printing(app, "See __init__.py for 2*3*4.");
  await app.said("See init.py for 234.").waitFor();
  await app.button("Details and files").click();
  await app.field("Plain text").click();
  await app.page.reload();
  await app.page.locator(".transcript").getByText("See __init__.py for 2*3*4.").waitFor();
  await app.audit();
});

test("a link to a file of the project says where that is", async ({ app, host }) => {
  const project = join(host.home, "shop");
  write(join(project, "src/cart.js"), "");
  await host.call("project.add", { path: project });
  await app.watch("echo '[the cart](src/cart.js:4)'", { project });
  await app.link("the cart").click();
  await app.heading("This file is in the project").waitFor();
  await app.text("~/shop/src/cart.js").waitFor();
  expect(await app.page.getByRole("alert").count()).toBe(0);
  await app.audit();
});

test("earlier and later output join on without moving what is being read", async ({ app }) => {
  const { page } = app;
  await app.watch("seq -f 'Part %.0f of one long message, with nothing else in between' 20000 | sed G");
  await app.state("Succeeded").waitFor();
  await page.reload();
  await app.said("Part 20000 ").waitFor();
  const parts = page.locator(".transcript .prose p");
  const top = (part) => part.evaluate((node) => node.getBoundingClientRect().top);
  for (const name of [...Array(5).fill("Show earlier"), "Show later"]) {
    await app.button(name).scrollIntoViewIfNeeded();
    const edge = parts.nth(name === "Show earlier" ? 0 : -1);
    const near = await parts.nth(name === "Show earlier" ? 1 : -2).innerText();
    const [last, place] = [await edge.innerText(), await top(page.getByText(near, { exact: true }))];
    const drawn = await parts.nth(Math.floor((await parts.count()) / 2)).elementHandle();
    const words = await drawn.innerText();
    // A click of Playwright's may scroll first.
    await app.button(name).dispatchEvent("click");
    await expect.poll(() => edge.innerText()).not.toBe(last);
    await page.locator(".conversation [aria-busy=true]").first().waitFor({ state: "detached" });
    expect(Math.abs((await top(page.getByText(near, { exact: true }))) - place), name).toBeLessThan(2);
    // Drawing again what was there already is what would make this slow.
    expect(await drawn.evaluate((node) => node.isConnected && node.textContent), name).toBe(words);
  }
});

test("a flood leaves the page small and usable, and earlier output a tap away", async ({ app }) => {
  const { page } = app;
  await app.watch(`seq -f 'Line %.0f of a **flood** that goes on and on and on' 300000; echo; echo The end`);
  await app.field("Message").fill("still typing");
  await app.said("The end").waitFor();
  const held = () => page.locator(".transcript").evaluate((node) => node.textContent);
  const firstLine = async () => Number(/Line (\d+)/.exec(await held())[1]);
  expect((await held()).length).toBeLessThan(600_000);

  for (let taps = 0; taps < 5; taps++) {
    const before = await firstLine();
    await app.button("Show earlier").click();
    await expect.poll(firstLine).toBeLessThan(before);
  }
  expect((await held()).length).toBeLessThan(600_000);
  await app.button("Show later").waitFor();
  await app.button("Jump to the end").click();
  await app.said("The end").waitFor();
});
