// Bounded work: from a prompt or a form to a diff, a decision and a landing.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agentsToml } from "../../../tests/agents/model.mjs";
import { test } from "./support/fixtures.js";
import { tool } from "./support/host.js";
import { tapLine } from "./support/line.js";
import { ACCEPT, Repository } from "./support/repository.js";

const moveTo = (day) => `printf '# Launch\\n\\nShip it on ${day}.\\n' > docs/notes.md`;

async function chooseShop(app) {
  await app.button("Project: No project").click();
  await app.page.getByRole("dialog").getByRole("button", { name: /^shop/ }).click();
}

test("a real CLI builds and reviews a prompt, and the owner approves and lands it", async ({ app, host, model }) => {
  const shop = await new Repository(host).create();
  host.setAgents(agentsToml(model.url));
  const findings = [{ severity: "low", summary: "Monday is a holiday." }];
  model.append([
    { shell: moveTo("Monday") },
    { text: "I moved the day in [the notes](docs/notes.md)." },
    { text: "Reading.", hold: true, mcp: { server: "palfrey", tool: "review", input: { ...ACCEPT, findings } } },
    { text: "Reviewed." },
  ]);
  await app.page.reload();
  await app.field("Agent").selectOption("claude");
  await chooseShop(app);
  await app.text("Works in a private checkout. You approve the diff.").waitFor();
  await app.audit();
  await app.start("Move the launch");

  await app
    .region("Being reviewed")
    .getByRole("link", { name: /Reviewer.*Running/ })
    .waitFor();
  await app.audit();
  await model.release();
  await app.region("Ready for your decision").waitFor();
  await app.audit();
  await app.link("the notes").click();
  await app.link("See the diff").click();

  await app.line("added", "Ship it on Monday.").waitFor();
  await app.line("removed", "Ship it on Friday.").waitFor();
  await app.region("Review").getByText("Monday is a holiday.").waitFor();
  await app.region("Checks").getByText("Passed").click();
  await app.region("Checks").locator("pre").getByText("Looking").waitFor();
  await app.audit();
  await app.visit("");
  await app.link(/Inbox 1 +waiting/).waitFor();
  await app.region("Needs you").getByText("Needs approval").waitFor();
  await app.audit();
  await app.region("Needs you").getByRole("link").click();

  await app.button("Approve").click();
  await app.region("Approved").waitFor();
  await app.audit();
  expect(shop.read("docs/notes.md")).toContain("Friday");
  await app.button("Land").click();
  await app.region("Landed on main").waitFor();
  expect(shop.read("docs/notes.md")).toContain("Monday");
  await app.visit("work?show=closed");
  await app.link(/Move the launch.*Completed/).waitFor();
});

test("working in place is a choice for one prompt, and makes no item", async ({ app, shop, host }) => {
  shop.builder(moveTo("Monday"));
  await app.button("Options").click();
  await app.field("Confirm before it starts").waitFor();
  expect(await app.field("Work in place").count()).toBe(0);
  await app.button("Done").click();
  await chooseShop(app);
  await app.button("Options").click();
  await app.field("Work in place").click();
  await app.audit();
  await app.button("Done").click();
  await app.text("Changes your real files").waitFor();
  await app.start("Move the launch");
  await app.state("Succeeded").waitFor();
  expect(shop.read("docs/notes.md")).toContain("Monday");
  expect((await host.call("work.list", { filter: "open" })).items).toEqual([]);
  await app.back();
  await app.text("Works in a private checkout").waitFor();
});

test("an item from the form is blocked at its boundary, and one tap allows the path", async ({ app, shop, host }) => {
  shop.builder(`${shop.gate("go")}; ${moveTo("Monday")}; echo 2 > src/cart.js`);
  await app.tab("Work");
  await app.heading("No work waits for you").waitFor();
  await app.audit();
  await app.link("New item").click();
  await app.field("Title").fill("Move the launch");
  await app.field("Paths to change").fill("../elsewhere");
  await app.text("More:").click();
  await app.field("Checks").fill("test -s docs/notes.md");
  await app.button("Add and run").click();
  await app.alert("elsewhere").waitFor();
  await app.audit();
  await app.field("Paths to change").fill("./docs/");
  await app.button("Add and run").click();

  await app
    .region("Being built")
    .getByRole("link", { name: /Builder.*Running/ })
    .waitFor();
  await app.audit();
  shop.pass("go");
  const card = app.region("It went outside its boundary");
  await card.getByRole("listitem").getByText("src/cart.js").waitFor();
  await app.region("Changes").getByText("Not allowed").waitFor();
  await app.text("No checks ran.").waitFor();
  await app.button("Undo those and continue").waitFor();
  await app.audit();

  await app.button("Allow those and continue").click();
  await app.region("Ready for your decision").getByText("2 files changed, 2 checks passed").waitFor();
  await app.region("Earlier attempts").getByText("src/cart.js").waitFor();
  const [{ project, id }] = (await host.call("work.list", { filter: "waiting" })).items;
  const { boundary } = await host.call("work.get", { project, id });
  expect(boundary.map(({ path }) => path.replace(/\/$/, ""))).toEqual(["docs", "src/cart.js"]);
});

test("a breach can be undone, and the rest of the work is kept", async ({ app, shop }) => {
  const script = `${moveTo("Monday")}; mkdir deploy; echo x > deploy/prod.yml`;
  await app.openItem(await shop.build("Move the launch", script, {}, "blocked"));
  await app.region("Changes").getByText("Protected").waitFor();
  shop.builder("rm -rf deploy");
  await app.button("Undo those and continue").click();
  await app.region("Ready for your decision").getByText("1 file changed").waitFor();
  await app.line("added", "Monday").waitFor();
});

test("a path that the builder asks for can be allowed instead of approving", async ({ app, shop }) => {
  const asking = tool("unfinished", { not_done: ["The cart has the old day."], needs: ["src/cart.js"] });
  await app.openItem(await shop.build("Move the launch", `${moveTo("Monday")}; ${asking}`, { write: ["docs"] }));
  await app.region("Ready for your decision").getByText("src/cart.js").waitFor();
  await app.audit();
  shop.builder("echo Monday > src/cart.js");
  await app.button("Allow those and continue").click();
  await app.region("Ready for your decision").getByText("2 files changed").waitFor();
  expect(await app.button("Allow those and continue").count()).toBe(0);
});

test("a failed check shows its output, and the item can be rejected", async ({ app, shop }) => {
  const name = await shop.build("Add a note", "echo TODO later >> docs/notes.md", {}, "blocked");
  await app.openItem(name);
  await app.region("Its checks failed").getByRole("button", { name: "Try again" }).waitFor();
  await app.region("Checks").locator("pre").getByText("TODO later").waitFor();
  await app.audit();
  await app.button("Reject").click();
  await app.field("Reason (optional)").fill("Not needed.");
  await app.audit();
  await app.button("Reject item").click();
  await app.region("Rejected").getByText("Not needed.").waitFor();
  await app.openItem({ ...name, id: "zzzzzzzz" });
  await app.heading("There is no such work item").waitFor();
});

test("a revision never takes the place of the diff that was read", async ({ app, shop, host }) => {
  const name = await shop.build("Move the launch", moveTo("Monday"));
  await app.openItem(name);
  await app.line("added", "Monday").waitFor();
  shop.builder(`case $message in *Tuesday*) ${moveTo("Tuesday")};; esac`);
  await app.button("Request changes").click();
  await app.field("What should change?").fill("Make it Tuesday.");
  await app.audit();
  await app.button("Send back").click();

  await app.alert("This changed while you had it open").waitFor();
  await app.line("added", "Tuesday").waitFor();
  expect(await app.button("Approve").isDisabled()).toBe(true);
  await app.audit();
  const { presented } = await host.call("work.get", name);
  await app.button("Read it again").click();
  await app.button("Approve").click();
  expect((await shop.reaches(name, "completed")).completion.approval.presented).toBe(presented);
});

test("a yes given offline is refused if the item has moved on", async ({ shop, host, open }) => {
  const name = await shop.build("Move the launch", moveTo("Monday"));
  const app = await open();
  const line = await tapLine(app.page);
  await app.signIn();
  await app.openItem(name);
  await app.line("added", "Monday").waitFor();
  await line.cut();
  await app.text("Offline.").waitFor();
  await app.button("Approve").click();
  await app.audit();

  shop.builder(moveTo("Sunday"));
  await host.call("task.followup", { run_id: (await host.call("work.get", name)).run, message: "Sunday." });
  await shop.reaches(name, "human-decision-required");
  await line.mend();
  await app.alert("This changed while you had it open").waitFor();
  await app.page.locator("[aria-busy=true]").waitFor({ state: "detached" });
  expect((await host.call("work.get", name)).completion).toBe(null);
});

test("the diff hides nothing, and none of it is markup", async ({ app, host }) => {
  const shop = await new Repository(host).create({ "palfrey.toml": null, "run.sh": "true\n", "old.txt": "a\nb\nc\n" });
  shop.cast();
  const script = [
    "chmod +x run.sh; mv old.txt new.txt; ln -s docs/notes.md link; printf 'a\\0b' > logo.bin; rm src/cart.js",
    `printf '<img src=x onerror=alert(1)>\\nif (admin\\342\\200\\256) \\033[8m\\n' > docs/odd.html`,
    "head -c 300000 /dev/zero | tr '\\0' x > wide.txt; seq -f 'Line %.0f of a long file' 40000 > zlong.txt",
    tool("unfinished", { not_done: ["The logo is a stand-in."] }),
  ].join("\n");
  await app.openItem(await shop.build("Odds and ends", script, { allowed_actions: ["symlink"] }));
  const file = (name) => app.page.locator(".patch", { has: app.page.locator("summary", { hasText: name }) });
  const flags = {
    "run.sh": "Made executable",
    "new.txt": "Was old.txt",
    link: "Symlink",
    "logo.bin": "Binary",
    "src/cart.js": "Deleted",
    "wide.txt": "Clipped",
    "docs/odd.html": "Hidden characters",
  };
  for (const [name, flag] of Object.entries(flags)) await file(name).getByText(flag, { exact: true }).waitFor();
  await app.line("added", "<img src=x onerror=alert(1)>").waitFor();
  expect(await file("odd.html").locator(".unmasked").allInnerTexts()).toEqual(["U+202E", "U+001B"]);
  await app.text("No checks ran.").waitFor();
  await app.text("The logo is a stand-in.").waitFor();
  await app.audit();

  await app.button("Approve").click();
  await app.button("Keep reading").click();
  const added = () => file("zlong.txt").locator("summary .state").innerText();
  for (let before = await added(); before !== "+40000"; before = await added()) {
    await app.button("Show more of the diff").click();
    await expect.poll(added).not.toBe(before);
  }
  await file("zlong.txt").locator("summary").click();
  expect(await app.line("added", "Line 1999 of").getAttribute("data-after")).toBe("1999");
});

test("a batch lays out each ticked item, and approves only those", async ({ app, shop, host }) => {
  const names = [];
  for (const word of ["one", "two", "three"])
    names.push(await shop.build(`Add ${word}`, `echo ${word} > docs/${word}`));
  await shop.build("A risky one", "echo x > docs/x", { risk: "R3" });
  await app.tab("Work");
  await app.link("A risky one").waitFor();
  await app.audit();
  await app.link("Approve several together").click();
  await app.button("Select all").click();
  for (const word of ["one", "two", "three"]) await app.line("added", word).waitFor();
  await app.button("Approve 3 items").waitFor();
  await app.audit();

  await host.call("work.reject", names[1]);
  await app.alert("Untick it").waitFor();
  expect(await app.button("1 item not ready").isDisabled()).toBe(true);
  await app.page.getByRole("checkbox", { name: "Add two" }).click();
  await app.button("Approve 2 items").click();
  for (const word of ["one", "three"]) await app.link(new RegExp(`Add ${word}.*Ready to land`)).waitFor();
  await app.link(/A risky one.*Needs approval/).waitFor();
});

test("a proposal is adopted, run, reviewed on request, merged and pushed", async ({ app, shop, host }) => {
  const remote = join(host.home, "remote.git");
  shop.git("init", "--bare", "-b", "main", remote);
  shop.git("remote", "add", "origin", remote);
  shop.git("push", "--quiet", "origin", "main");
  const pull = "https://code.example/shop/pull/7";
  writeFileSync(join(host.root, "bin/gh"), `#!/bin/sh\necho ${pull}\n`, { mode: 0o755 });
  const { token } = await host.cli("clients", "add", "robot");
  const spec = { title: "Move the launch", write: ["docs"], checks: ["test -s docs/notes.md"] };
  await host.post("/rpc/work.add", { project: shop.path, spec }, { authorization: `Bearer ${token}` });
  await app.region("Needs you").getByText("Move the launch").click();
  await app.region("Proposed for you to adopt").getByText("test -s docs/notes.md").waitFor();
  await app.audit();
  await app.button("Adopt").click();

  shop.builder(moveTo("Monday"));
  shop.reviewer("exit 1");
  await app.region("Ready to run").waitFor();
  await app.audit();
  await app.button("Run").click();
  await app
    .region("It needs a review")
    .getByRole("link", { name: /Reviewer.*Failed/ })
    .waitFor();
  await app.audit();
  shop.reviewer(tool("review", ACCEPT));
  await app.button("Run a review").click();
  await app.button("Approve").click();

  shop.put("src/cart.js", "export const total = 3;\n");
  shop.commit("Move on");
  await app.button("Land").click();
  await app.region("Checks of the merge").getByText("Passed").first().waitFor();
  await app.button("Push and open a pull request").click();
  await app.text(/Pushed .* to origin/).waitFor();
  const proof = await app.text("Its proof is there too").locator(".mono").innerText();
  expect(shop.git("ls-remote", "origin", proof)).toContain("refs/palfrey/proofs/");
  expect(await app.link(pull).getAttribute("href")).toBe(pull);
  await app.audit();
  expect(shop.git("ls-remote", "--heads", "origin")).toContain("refs/heads/palfrey/");
});

test("an item in the owner's own terminal shows the next command, and no Run", async ({ app, shop, host }) => {
  await host.cliIn(shop.path, "work", "init");
  const name = await shop.add("Move the launch", { write: ["docs"] });
  await host.cliIn(shop.path, "agent", "start", name.id);
  await app.openItem(name);
  const card = app.region("Your own agent is building it");
  await card.getByText((await host.call("work.get", name)).next, { exact: true }).waitFor();
  expect(await card.getByRole("button", { name: /^(Run|Continue)$/ }).count()).toBe(0);
  await app.audit();

  shop.put("docs/notes.md", "Monday\n");
  shop.commit("Move the launch");
  await host.cliIn(shop.path, "agent", "advance", name.id);
  await app.button("Run a review").click();
  await app.region("Ready for your decision").waitFor();

  appendFileSync(join(shop.path, "docs/notes.md"), "And more.\n");
  await app.page.reload();
  await app.region("It can't be approved as it is").waitFor();
  expect(await app.button("Approve").isDisabled()).toBe(true);
  await app.audit();
});

test("a journal that was edited is a problem in the queue", async ({ app, shop }) => {
  await shop.add("Move the launch");
  const folder = join(shop.path, ".git/palfrey");
  const journal = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".jsonl")),
  );
  writeFileSync(journal, readFileSync(journal, "utf8").replace("Move the launch", "Drop all of the tables"));
  await app.visit("work?show=underway");
  await app.alert(/journal/).waitFor();
  await app.audit();
});
