// Installing and updating agents and Palfrey, and a task's model and permission prompts.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { test } from "./support/fixtures.js";
import { BINARY, gate, SHELL_AGENT, until } from "./support/host.js";
import { Shelf } from "./support/shelf.js";

const TOOL = `[tool]\nlabel = "Tool"\ncommand = ["tool"]\nnpm = "tool"\nversion_args = ["--version"]\n`;

async function shelfFor(host) {
  const shelf = await new Shelf(join(host.root, "shelf")).start();
  onTestFinished(() => shelf.close());
  host.env.npm_config_registry = shelf.url;
  return shelf;
}

test("an agent is installed, a failed update leaves it, and a dismissal lasts until reload", async ({
  idleHost: host,
  open,
}) => {
  const shelf = await shelfFor(host);
  shelf.publish("1.0.0");
  host.setAgents(SHELL_AGENT + TOOL);
  await host.start();
  const app = await open();
  await app.signIn();
  await app.tab("Settings");
  const group = (name) => app.page.getByRole("list", { name });
  await group("Your own").getByText("Shell").waitFor();
  expect(await app.button("Install Tool").isVisible()).toBe(false);
  await app.text("not installed").click();
  await app.button("Install Tool").click();
  await app.audit();
  await group("Installed by Palfrey").getByText("1.0.0").click();
  await app.audit();

  shelf.publish("1.1.0", "exit 1");
  await app.tab("Inbox");
  await app.page.reload();
  await app.button("Dismiss Tool 1.1.0").click();
  await app.tab("Settings");
  await app.tab("Inbox");
  await app.heading("Nothing needs you").waitFor();
  expect(await app.region("Updates").count()).toBe(0);
  await app.page.reload();
  await app.button("Update Tool").click();
  await app.region("Updates").getByRole("alert").waitFor();
  await app.audit();
  expect((await host.reaches(await host.run("Go", { agent: "tool" }), "succeeded")).result).toContain("tool 1.0.0");

  shelf.publish("1.1.1");
  await app.button("Update Tool").click();
  await app.text("Updated.").waitFor();
  await app.tab("Settings");
  await group("Installed by Palfrey").getByText("1.1.1").waitFor();
});

test("Palfrey updates itself, a run goes on, and the app reconnects", async ({ idleHost: host, open }) => {
  const shelf = await shelfFor(host);
  shelf.release("99.0.0");
  const copy = join(host.root, "palfrey");
  copyFileSync(BINARY, copy);
  host.command = [copy];
  host.configure("releases", shelf.url);
  await host.start();
  const app = await open();
  await app.signIn();
  const run = await host.reaches(await host.run(`${gate("go")}; echo Survived`), "running");
  await app.text("Palfrey 99.0.0").waitFor();
  await app.audit();
  try {
    await app.button("Update Palfrey").click();
    await app.text("Palfrey restarts").waitFor();
    await until("the old daemon to end", () => host.daemon.exitCode !== null);
    expect(readFileSync(copy, "utf8")).toContain("99.0.0");
    host.put(run, "go");
    await app.region("Unread").getByText("Succeeded").waitFor();
    await app.audit();
  } finally {
    // The new daemon is not this test's child.
    await host.cli("stop");
  }
});

test("a task has a model and asks for tools, and what it always allows can be taken back", async ({ app, host }) => {
  const source = readFileSync(join(import.meta.dirname, "support/acp-agent.js"), "utf8");
  const args = JSON.stringify(["--input-type=module", "-e", source]);
  host.setAgents(`${SHELL_AGENT}[asker]\nlabel = "Asker"\ndriver = "acp"\nbin = "node"\nargs = ${args}\n`);
  await app.page.reload();
  const asking = app.page.getByRole("switch", { name: "Ask me before it uses tools" });
  await app.field("Agent").selectOption("asker");
  await app.button("Options").click();
  await app.field("Model").fill("small");
  await asking.click();
  await app.audit();
  await app.button("Done").click();
  await app.start("Clean up");
  const card = app.region("Allow this tool?");
  await card.getByText("U+202E").waitFor();
  await app.audit();
  await app.send("Not that one");
  await app.page.locator(".asked").first().waitFor();
  await app.button("Always for this task").click();
  await app.said("With small: reject_once, allow_once.").waitFor();

  const { task_id: id } = await app.shownRun();
  const options = async () => (await host.call("task.get", { id })).agent_options;
  await host.call("task.update", { id, one_off: false });
  await app.visit(`tasks/${id}`);
  await app.text("Always allowed: execute").scrollIntoViewIfNeeded();
  await app.audit();
  const edit = async (change) => {
    await app.visit(`tasks/${id}/edit`);
    await app.unfold("Options and access");
    await change();
    await app.leave(() => app.button("Save task").click());
    return options();
  };
  expect(await edit(() => app.field("Model").fill("large"))).toEqual({
    model: "large",
    ask_permission: true,
    allow: ["execute"],
  });
  const remove = async () => {
    await app.button("Remove execute").scrollIntoViewIfNeeded();
    await app.audit();
    await app.button("Remove execute").click();
  };
  expect(await edit(remove)).toEqual({ model: "large", ask_permission: true, allow: [] });
  const change = async () => {
    await app.field("Agent").selectOption("shell");
    await asking.waitFor({ state: "detached" });
  };
  expect(await edit(change)).toEqual({ model: null, ask_permission: false, allow: [] });
});
