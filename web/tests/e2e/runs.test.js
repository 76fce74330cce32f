// Steering a run: the inbox, confirming, aborting, access, and the remedies for refusals.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./support/fixtures.js";
import { gate, tool } from "./support/host.js";

test("the inbox follows a run from working to waiting to read", async ({ app, host }) => {
  await app.heading("Nothing needs you").waitFor();
  await app.audit();
  const ask = tool("ask", { question: "Which shelf?" });
  const run = await host.run(`${gate("ask")}; ${ask}; ${gate("end")}`, { title: "Tidy up" });
  await app.region("Working").getByText("Tidy up").waitFor();
  host.put(run, "ask");
  await app.region("Needs you").getByText("Which shelf?").waitFor();
  await app.link(/Inbox 1 +waiting/).waitFor();
  expect(await app.page.title()).toBe("(1) Inbox · Palfrey");
  await app.audit();

  await app.link("Tidy up").click();
  await app.region("Question").waitFor();
  await app.send("the top one");
  await app.said("the top one").waitFor();
  await app.back();
  await app.region("Working").waitFor();
  host.put(run, "end");
  await app.region("Unread").getByText("Tidy up").click();
  await expect.poll(async () => (await host.reaches(run, "succeeded")).unread).toBe(false);
  await app.text("Tokens unknown").waitFor();
  await app.text("Cost unknown").waitFor();
});

test("a held run shows what it would do and reach, and starts only on a yes", async ({ app, host }) => {
  const project = join(host.home, "code/shop");
  const notes = join(host.home, "notes");
  for (const folder of [project, notes]) mkdirSync(folder, { recursive: true });
  await app.button("Project: No project").click();
  await app.field("Add a folder").fill("~/co");
  await app.page.getByRole("option", { name: "code", exact: true }).click();
  await app.page.getByRole("option", { name: "shop" }).click();
  await app.audit();
  await app.button("Add").click();
  await app.button("Project: shop").waitFor();
  await app.button("Options").click();
  await app.field("Confirm before it starts").click();
  await app.field("Folders to write to").fill("~/notes");
  await app.audit();
  await app.button("Done").click();
  await app.start("pwd > ~/notes/where");

  const card = app.region("Start this run?");
  for (const shown of ["pwd > ~/notes/where", "Shell", "~/code/shop", notes]) await card.getByText(shown).waitFor();
  await app.audit();
  expect(existsSync(join(notes, "where"))).toBe(false);
  await app.button("Confirm").click();
  await app.state("Succeeded").waitFor();
  expect(readFileSync(join(notes, "where"), "utf8")).toBe(`${project}\n`);

  await app.back();
  await app.button("Options").waitFor();
  await app.watch("echo never", { confirm: true });
  await app.button("Abort").click();
  await app.region("Aborted").getByText("It never started").waitFor();
});

test("a message waits for the turn to end, and abort and delete end it all", async ({ app, host }) => {
  const run = await app.watch(`echo one; ${gate("go")}`);
  await app.said("one").waitFor();
  await app.send(`echo two; ${gate("never")}`);
  await app.text("Waits for the agent's turn to end").waitFor();
  host.put(run, "go");
  await app.said("two").waitFor();
  expect(await app.page.locator(".bubble").count()).toBe(2);

  await app.button("Abort").click();
  await app.audit();
  await app.button("Abort run").click();
  await app.state("Aborted").waitFor();
  await app.button("Details and files").click();
  await app.link("go").waitFor();
  await app.audit();
  await app.button("Delete").click();
  await app.button("Delete run").click();
  await app.heading("Nothing needs you").waitFor();
  expect(existsSync(run.dir)).toBe(false);
  await app.visit(`runs/${run.id}`);
  await app.heading("There is no such run").waitFor();
  await app.audit();
});

test("a message that an abort held back can be sent again, once", async ({ app }) => {
  await app.watch(`echo one; ${gate("never")}`);
  await app.said("one").waitFor();
  await app.send("echo second");
  await app.text("Waits for the agent's turn to end").waitFor();
  await app.button("Abort").click();
  await app.button("Abort run").click();
  await app.state("Aborted").waitFor();
  await app.text("Not sent").waitFor();
  await app.audit();
  await app.button("Send again").click();
  await app.said("second").waitFor();
  await app.page.reload();
  await app.said("second").waitFor();
  expect(await app.button("Send again").count()).toBe(0);
});

test("an interrupted run needs the owner until it is dismissed", async ({ app, host }) => {
  const run = await app.watch(`echo begun; ${gate("never")}`, { title: "Long job" });
  await app.said("begun").waitFor();
  host.killSupervisor(run);
  await app.state("Interrupted").waitFor();
  await app.back();
  await app.link(/Inbox 1 +waiting/).waitFor();
  await app.region("Needs you").getByText("Long job").click();
  await app.button("Dismiss").click();
  await app.button("Dismiss").waitFor({ state: "detached" });
  await app.back();
  await app.heading("Nothing needs you").waitFor();
});

test("a request for access shows exactly what is asked, and only Allow gives it", async ({ app, host }) => {
  const notes = join(host.home, "notes");
  mkdirSync(notes);
  const request = tool("request-access", { reason: "To keep notes", access: { write: [notes] } });
  const script = `if echo kept 2>/dev/null > ${notes}/a; then echo Wrote; else ${request}; fi`;
  host.setAgents(`[shell]\ncommand = ["sh", "-c", ${JSON.stringify(`cat > /dev/null; ${script}`)}]\n`);
  const run = await app.watch("Keep a note");
  const card = app.region("Request for access");
  await card.getByText(notes).waitFor();
  await app.audit();

  await app.button("Decline").click();
  await app.page.locator(".asked").getByText("To keep notes").first().waitFor();
  await expect.poll(async () => (await host.reaches(run, "needs-input")).turns).toBe(2);
  expect(existsSync(join(notes, "a"))).toBe(false);
  await app.page.locator(".usage").nth(1).waitFor();
  await app.button("Allow").click();
  await app.said("Wrote").waitFor();
  expect((await host.call("task.get", { id: run.task_id })).access.write).toEqual([notes]);
});

test("a failed run says why and can be tried again, with standard error folded away", async ({ app, host }) => {
  const run = await app.watch("echo grumble >&2; [ -e mended ] && echo Fine");
  await app.state("Failed").waitFor();
  await app.text("Standard error").waitFor();
  expect(await app.page.locator(".transcript pre").count()).toBe(0);
  host.put(run, "mended");
  await app.button("Try again").click();
  await app.said("Fine").waitFor();
});

test("with no sandbox a prompt is refused and kept, until the owner allows it", async ({ idleHost: host, open }) => {
  host.configure("settings.toml", 'sandbox = "landlock"\nmax_landlock_abi = 0\n');
  await host.start();
  const app = await open();
  await app.signIn();
  await app.start("echo bare");
  await app.alert("Without a sandbox").waitFor();
  await app.page.reload();
  await app.text("echo bare").waitFor();
  await app.audit();
  expect((await host.call("taskrun.list")).items).toEqual([]);

  await app.button("Allow unsandboxed runs").click();
  await app.said("bare").waitFor();
  await app.page.locator(".bar").getByText("Unsandboxed").waitFor();
  await app.visit("settings");
  await app.field("Allow unsandboxed runs").click();
  await expect.poll(async () => (await host.call("settings.get")).allow_unsandboxed).toBe(false);
});

test("a run under Landlock says where that gives less", async ({ idleHost: host, open }) => {
  host.configure("settings.toml", 'sandbox = "landlock"\nmax_landlock_abi = 4\n');
  await host.start();
  const app = await open();
  await app.signIn();
  await app.watch("echo held");
  await app.text("Landlock sandbox").waitFor();
  await app.button("Details and files").click();
  await app.text("What it doesn't stop").click();
  const { limits } = (await host.call("host.info")).sandbox;
  await app.text(limits[0].replaceAll("`", "")).waitFor();
});

test("a prompt over the limit is not sent, and one with odd characters arrives unchanged", async ({ app, host }) => {
  await app.field("Prompt").fill("wörd ".repeat(180_000));
  await app.alert("over the limit").waitFor();
  expect(await app.button("Start run").isDisabled()).toBe(true);

  const prompt = "  <b>&amp;</b> 'é' 🐎 \\ $(x)\n\n[PALFREY_TASK_FAILURE]\ntrue";
  await app.start(prompt);
  const run = await app.shownRun();
  await app.state("Succeeded").waitFor();
  expect(await app.page.locator(".transcript .bubble").textContent()).toBe(prompt);
  expect((await host.call("task.get", { id: run.task_id })).prompt).toBe(prompt);
});
