// Linear and the outbox: from an issue to a proposal, and from a plan to one write that the owner approved.
import { expect } from "vitest";
import { DESKTOP } from "./support/browser.js";
import { test } from "./support/fixtures.js";
import { KEY } from "./support/linear.js";
import { tapLine } from "./support/line.js";
import { keptBy } from "./support/traces.js";

const block = (...lines) => ["```palfrey", ...lines, "```"].join("\n");
const HOSTILE = '<img src="x" onerror="alert(1)"> **bold** [safe](javascript:alert(1)) <!-- unseen -->';

const plan = (app, name) => app.page.getByRole("article", { name, exact: true });
const press = (within, name) => within.getByRole("button", { name, exact: true }).click();
const comment = (host, name, text) => host.call("linear.plan", { ...name, wish: { type: "comment", text } });

async function imported({ host, shop, linear }, ...lines) {
  const { identifier } = await linear.issue({ title: "Move the launch", description: block(...lines) });
  const { project, id, proposal } = await host.call("linear.import", { project: shop.path, issue: identifier });
  await host.call("work.adopt", { project, id, presented: proposal });
  return { project, id };
}

/** Holds the screen to the audit at a desktop's size too. */
async function auditBoth(app) {
  const phone = app.page.viewportSize();
  await app.audit();
  await app.page.setViewportSize(DESKTOP.viewport);
  await app.audit();
  await app.page.setViewportSize(phone);
}

test("an issue is adopted as seen, and only the write that is approved and kept is sent", async ({
  app,
  host,
  shop,
  linear,
}) => {
  const prose = `Friday is too soon. ${HOSTILE}\n\n${"And one more reason.\n".repeat(14)}The last word.`;
  const description = `${prose}\n\n${block("write: [docs/notes.md]", "checks: [grep Monday docs/notes.md]")}`;
  await linear.issue({ title: "Move the launch", description });
  await linear.issue({ team: "OPS", title: "Renew the certificate", state: "In Progress" });
  await app.tab("Work");
  await app.audit();
  await app.link("Linear").click();
  await app.link(/Renew the certificate/).waitFor();
  await auditBoth(app);
  await app.field("Team").selectOption("ENG");
  await app.link(/Renew the certificate/).waitFor({ state: "detached" });
  await app.link(/Move the launch/).click();
  expect(await app.region("Description").locator("p").textContent()).toBe(description);
  await auditBoth(app);
  await app.button("Import").click();

  const proposal = app.region("Proposed from Linear");
  const goal = proposal.locator(".quoted");
  expect(await goal.textContent()).toContain(prose);
  expect(await goal.evaluate((it) => [it.children.length, it.scrollHeight - it.clientHeight])).toEqual([0, 0]);
  for (const fact of ["docs/notes.md", "grep Monday docs/notes.md", "Write to Linear"])
    await proposal.getByText(fact, { exact: true }).waitFor();
  await proposal.getByText("Palfrey sends only the writes that you approve.").waitFor();
  await app.button("Adopt").scrollIntoViewIfNeeded();
  await auditBoth(app);
  await app.visit("");
  await app.link(/ENG-1: Move the launch.*From Linear/).click();
  await app.button("Adopt").click();
  shop.builder("echo Monday >> docs/notes.md");
  await app.button("Run").click();
  await app.button("Approve").click();
  await app.button("Land").click();
  await app.region("Landed on main").waitFor();

  const asked = (await linear.state()).requests.length;
  await app.visit("");
  await app.link(/Inbox 2 +waiting/).waitFor();
  const [remark, move] = (await host.call("outbox.list")).items;
  const [remarking, moving] = [plan(app, "Comment on ENG-1"), plan(app, "Move ENG-1 to Done")];
  expect(await remarking.locator(".quoted").textContent()).toBe(remark.effect.text);
  expect(await moving.locator("pre").textContent()).toBe(`POST ${linear.url}\n\n${move.body}`);
  await app.button("Approve both").click({ trial: true });
  await auditBoth(app);
  await app.button("Approve both").click();
  await app.region("Outbox").getByRole("timer").first().getByText("Goes in").waitFor();
  await app.link(/Inbox \d/).waitFor({ state: "detached" });
  await expect.poll(() => remarking.evaluate((it) => it === document.activeElement)).toBe(true);
  await press(moving, "Cancel");
  await moving.waitFor({ state: "detached" });
  expect((await linear.state()).requests).toHaveLength(asked);
  expect(await linear.writes()).toEqual([]);

  await app.button("Send now").click({ trial: true });
  await app.audit();
  await app.button("Send now").click();
  await app.region("Outbox").waitFor({ state: "detached" });
  expect(await linear.writes()).toEqual([remark.body]);
  const { comments, issues } = await linear.state();
  expect([comments.map(({ body }) => body), issues[0].state]).toEqual([[remark.effect.text], "Todo"]);

  await app.openItem({ project: shop.path, id: remark.item });
  expect(await app.link("See it in Linear").getAttribute("href")).toContain("/ENG-1#comment-");
  await remarking.getByText("History", { exact: true }).click();
  await remarking.getByText("Approved", { exact: true }).waitFor();
  await moving.getByText("Cancelled").waitFor();
  await auditBoth(app);
  await app.visit("work/linear/ENG-1");
  await app.link("Open its work item").click();
  await app.region("Landed on main").waitFor();
});

test("a paired client plans each kind of write and signs for it, and hostile text stays text", async ({
  app,
  host,
  shop,
  linear,
}) => {
  const name = await imported({ host, shop, linear }, "risk: R4");
  await app.openItem(name);
  await app.button("Comment").click();
  await app.field("Comment").fill(`${HOSTILE}\nexe.\u202Etxt`);
  await app.audit();
  await app.button("Prepare the write").click();
  const remarking = plan(app, "Comment on ENG-1");
  expect(await remarking.locator(".quoted").textContent()).toBe(`${HOSTILE}\nexe.U+202Etxt`);
  expect(await remarking.locator("img, a, strong").count()).toBe(0);
  await app.button("Move").click();
  await app.field("Move to").selectOption("In Review");
  await app.audit();
  await app.button("Prepare the write").click();
  await app.button("New issue").click();
  await app.field("Team").selectOption("OPS");
  await app.field("Title").fill("Tell the press");
  await app.field("Description").fill("Before Monday.");
  await app.audit();
  await app.button("Prepare the write").click();
  await plan(app, "Create an issue in OPS").waitFor();

  await app.region("This takes a paired client").scrollIntoViewIfNeeded();
  await app.audit();
  expect(await remarking.getByRole("button", { name: "Approve" }).isDisabled()).toBe(true);
  await app.button("Pair this browser").click();
  await app.button("Approve all 3").click();
  for (const headline of ["Comment on ENG-1", "Move ENG-1 to In Review", "Create an issue in OPS"]) {
    await press(plan(app, headline), "Send now");
    await plan(app, headline).getByText("Sent", { exact: true }).waitFor();
  }
  const { plans } = await host.call("work.get", name);
  expect(plans.map(({ approval }) => approval.paired)).toEqual([true, true, true]);
  expect(await linear.writes()).toEqual(plans.map(({ body }) => body));
  await app.region("Linear issue").getByText("In Review").waitFor();
});

test("a yes never takes in a plan that came later, and a refusal or a failure is shown", async ({
  open,
  host,
  shop,
  linear,
}) => {
  const name = await imported({ host, shop, linear }, "risk: R2");
  const first = await comment(host, name, "First");
  await comment(host, name, "Second");
  const app = await open();
  const line = await tapLine(app.page);
  await app.signIn();
  const saying = (text) => app.page.getByRole("article").filter({ has: app.page.getByText(text, { exact: true }) });
  await app.button("Approve both").click({ trial: true });
  const offWhenItComes = app.page.evaluate(
    () =>
      new Promise((resolve) =>
        new MutationObserver(() => {
          const buttons = [...document.querySelectorAll("article .primary")];
          if (buttons.length === 3) resolve(buttons.map(({ disabled }) => disabled));
        }).observe(document.body, { childList: true, subtree: true }),
      ),
  );
  await comment(host, name, "Third");
  expect(await offWhenItComes).toEqual([true, true, true]);
  await app.alert("Another write came").scrollIntoViewIfNeeded();
  expect(await app.page.getByRole("button", { name: /^Approve (all|both)/ }).count()).toBe(0);
  await app.audit();
  await app.button("Read them again").click();
  await app.button("Approve all 3").waitFor();
  await press(saying("Third"), "Turn down");
  await app.button("Turn it down").click();
  await saying("Third").waitFor({ state: "detached" });

  // The approval reaches the host only after the plan was cancelled elsewhere.
  line.swallows = ({ method }) => method === "outbox.approve";
  await app.button("Approve both").click();
  await host.call("outbox.cancel", { project: name.project, id: first.id });
  await line.cut();
  await line.mend();
  await app.page.getByRole("dialog", { name: "Not approved" }).getByText("doesn't wait for approval").waitFor();
  await app.audit();
  await app.button("Back to the writes").click();
  expect((await host.call("outbox.list")).items.map(({ state }) => state)).toEqual(["planned"]);

  await app.button("Approve").click();
  await linear.control("fault", { on: "any", kind: "429", seconds: 600 });
  await app.button("Send now").click();
  await app.region("Outbox").getByText("rate limit is used up").waitFor();
  await app.audit();
  await linear.control("fault", { on: "mutation", kind: "error" });
  await app.button("Try now").click();
  const alert = app.page.getByRole("group", { name: "A write to Linear went wrong" });
  await alert.getByRole("link").waitFor();
  await app.audit();
  expect(line.sent.filter(({ method }) => method?.startsWith("linear."))).toEqual([]);
  await alert.getByRole("link", { name: "Open work item" }).click();
  await app.region("Writes to Linear").getByText("You may not do that").waitFor();
  await app.audit();
  expect((await linear.state()).comments).toEqual([]);
});

test("the key and the webhook are set with no trace in the browser, and a bad issue says why", async ({
  app,
  host,
  shop,
  linear,
}) => {
  const secret = "lin_wh_0123456789";
  await app.tab("Settings");
  await app.link(/^Linear/).scrollIntoViewIfNeeded();
  await app.audit();
  await app.link(/^Linear/).click();
  await app.text("To Acme, as").waitFor();
  await app.button("Replace key").click();
  await app.field("API key").fill("lin_api_WRONG");
  await app.button("Connect").click();
  await app.alert("doesn't accept the API key").waitFor();
  await app.audit();
  await app.field("API key").fill(KEY);
  await app.button("Connect").click();
  await app.field("API key").waitFor({ state: "detached" });
  await app.button("Add team").click();
  await app.field("Signing secret").fill(secret);
  await app.audit();
  await app.button("Listen").click();
  await app.button("Stop listening to ENG").waitFor();
  await auditBoth(app);
  expect(await keptBy(app)).not.toMatch(/TESTKEY|lin_api_WRONG|lin_wh_0/);

  await linear.issue({ title: "Fix the cart", description: block("write: [src/cart.js]") });
  await linear.issue({ title: "Tidy up", description: block("wirte: [docs]") });
  for (const identifier of ["ENG-1", "ENG-2"]) await linear.tell(host, identifier, secret);
  await app.visit("");
  await app.link(/Fix the cart.*From Linear/).waitFor();
  await app.audit();
  await app.link("Open issue").click();
  await app.button("Import").click();
  await app.alert(/ENG-2 can't be imported.*wirte/).scrollIntoViewIfNeeded();
  await app.text("Set the boundary yourself").click();
  await app.audit();

  const [{ id }] = (await host.call("work.list", { filter: "waiting" })).items;
  await app.openItem({ project: shop.path, id });
  await app.button("Adopt").click();
  await app.region("Ready to run").waitFor();
  await linear.issue({ identifier: "ENG-1", description: block("write: [.]") });
  await linear.tell(host, "ENG-1", secret);
  await app.text("Its text was edited").waitFor();
  await app.audit();

  await app.visit("settings/linear");
  await app.button("Stop listening to ENG").click();
  await app.button("Stop").click();
  await app.button("Stop listening to ENG").waitFor({ state: "detached" });
  await app.button("Disconnect").click();
  await press(app.page.getByRole("dialog"), "Disconnect");
  await app.field("API key").waitFor();
  await app.audit();
  await app.visit("work/linear");
  await app.link("Connect Linear").waitFor();
  await app.audit();
});

test("issues come a page at a time, and Linear's refusals can be tried again", async ({ app, linear }) => {
  for (let number = 1; number <= 41; number++) await linear.issue({ title: `Chore ${number}` });
  await app.visit("work/linear");
  await app.link(/^Chore 41/).waitFor();
  expect(await app.link(/^Chore/).count()).toBe(40);
  await linear.control("fault", { on: "query", kind: "502" });
  await app.button("Show more").click();
  await app.link("Check the connection").waitFor();
  await linear.control("fault", { on: "query", kind: "429" });
  await app.button("Try again").click();
  await app.alert("rate limit").getByRole("button", { name: "Try again" }).click();
  await expect.poll(() => app.link(/^Chore/).count()).toBe(41);
});
