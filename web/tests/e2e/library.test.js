// Tasks, history and settings.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "./support/fixtures.js";

test("a task is made, run, edited, disabled and deleted, and its run stays", async ({ app, host }) => {
  await app.tab("Tasks");
  await app.heading("No saved tasks").waitFor();
  await app.audit();
  await app.link("New task").click();
  await app.field("Prompt").fill("echo watered");
  await app.field("Title").fill("Water the plants");
  await app.page.reload();
  await app.audit();
  await app.button("Save task").click();

  await app.button("Run now").click();
  await app.said("watered").waitFor();
  await app.back();
  await app.region("Runs").getByText("Succeeded").waitFor();
  await app.audit();

  await app.link("Edit").click();
  await app.unfold("Options and access");
  await app.field("Folders to write to").fill("not/absolute");
  await app.field("Prompt").fill("echo fed");
  await app.button("Save task").click();
  await app.alert("not/absolute").waitFor();
  await app.field("Folders to write to").fill("");
  await app.button("Save task").click();
  await app.field("Enabled").click();
  await expect
    .poll(async () => (await host.call("task.list")).items)
    .toMatchObject([{ title: "Water the plants", prompt: "echo fed", enabled: false }]);

  await app.back();
  await app.link(/Water the plants.*Disabled/).waitFor();
  await app.audit();
  await app.button("Run Water the plants").click();
  await app.said("fed").waitFor();
  await app.button("Details and files").click();
  await app.link("Open task").click();
  await app.button("Delete").click();
  await app.button("Delete task").click();
  await app.heading("No saved tasks").waitFor();
  await app.tab("History");
  await app.text("2 runs").waitFor();
});

test("a one-off run can be saved as a task", async ({ app }) => {
  await app.watch("echo once");
  await app.button("Details and files").click();
  await app.button("Save as task").click();
  await app.link("Open task").waitFor();
  await app.visit("tasks");
  await app.link("echo once").waitFor();
});

test("history pages, searches results, and keeps its search on the way back", async ({ app, host }) => {
  await app.tab("History");
  await app.heading("No runs yet").waitFor();
  await host.reaches(await host.run("echo marma''lade", { title: "Breakfast" }), "succeeded");
  for (let n = 0; n < 41; n++) await host.run("true", { title: `Chore ${n}`, confirm: true });
  await app.page.reload();
  await app.text("Latest 40 runs").waitFor();
  await app.button("Show more").click();
  await app.text("42 runs · cost unknown").waitFor();

  await app.field("Search runs").fill("marmal");
  await app.text("1 run ·").waitFor();
  await app.audit();
  await app.link("Breakfast").click();
  await app.back();
  expect(await app.field("Search runs").inputValue()).toBe("marmal");
  await app.field("Search runs").fill('"nothing* (like) -it');
  await app.heading("No run matches").waitFor();
});

test("settings reach the host, and the theme stays with the browser", async ({ app, host }) => {
  await app.tab("Settings");
  await app.field("Standing instruction").fill("Be brief.");
  await app.field("Default agent").selectOption("demo");
  await app.field("Output limit in MiB").fill("7");
  await app.region("Agents").getByText("not installed").click();
  await app.audit();
  await app.button("Save changes").click();
  await expect
    .poll(() => host.call("settings.get"))
    .toMatchObject({ standing_instruction: "Be brief.", default_agent: "demo", max_output_mib: 7 });

  mkdirSync(join(host.home, "garden"));
  await app.button("Add project").click();
  await app.field("Add a folder").fill("~/nowhere");
  await app.button("Add").click();
  await app.alert("nowhere").waitFor();
  await app.field("Add a folder").fill("~/garden");
  await app.button("Add").click();
  await app.button("Remove garden from the list").click();
  await app.button("Remove").click();
  await app.region("Projects").getByText("None yet").waitFor();

  const paper = () => app.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await paper();
  await app.page.getByRole("radio", { name: "Dark" }).check();
  await app.page.reload();
  await app.heading("Settings").waitFor();
  expect(await paper()).not.toBe(light);
});

test("a script's token is shown once and can be revoked, and so can this browser", async ({ app, host }) => {
  await app.tab("Settings");
  await app.button("Script token").click();
  await app.field("Name of a script").fill("Backup");
  await app.button("Make token").click();
  const token = await app.page.getByRole("dialog").locator("code").innerText();
  await app.audit();
  await app.button("Close").click();
  const asScript = () => host.post("/rpc/host.info", {}, { authorization: `Bearer ${token}` });
  await asScript();
  await app.button("Let in a browser").click();
  await app.page.getByRole("dialog").getByText("#link=").waitFor();
  await app.audit();
  await app.button("Close").click();

  await app.button("Revoke Backup").click();
  await app.button("Revoke").click();
  await app.button("Revoke Backup").waitFor({ state: "detached" });
  await expect(asScript()).rejects.toThrow("unauthorized");
  await app.button("Sign out").click();
  await app.page.getByRole("dialog").getByRole("button", { name: "Sign out" }).click();
  await app.heading("This browser was signed out").waitFor();
});

test("a broken agents.toml is reported, and mending it needs no reload", async ({ app, host }) => {
  host.configure("agents.toml", "[shell");
  await app.page.reload();
  await app.alert("agents.toml").waitFor();
  host.setAgents("");
  await app.button("Try again").click();
  await app.heading("No agent is installed yet").waitFor();
  await app.visit("no/such/place");
  await app.heading("Not found").waitFor();
  await app.audit();
});
