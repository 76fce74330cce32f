// The app in one browser, with the steps that many tests take.
import assert from "node:assert/strict";
import axe from "axe-core";
import { shoot } from "./shots.js";

/** A folder for pictures of each screen that is audited. */
const SHOTS = process.env.PALFREY_SHOTS;

export class App {
  /** Uncaught errors, breaches of the content policy and requests to anywhere but the host or `origins`. */
  faults = [];
  origins = [];

  constructor(page, host) {
    this.page = page;
    this.host = host;
    page.on("pageerror", (error) => this.faults.push(error.stack));
    page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && this.faults.push(line.text()));
    page.on("request", (request) => {
      const url = request.url();
      if (/^https?:/.test(url) && ![host.url, ...this.origins].includes(new URL(url).origin))
        this.faults.push(`A request to ${url}`);
    });
  }

  async signIn(host = this.host) {
    await this.page.goto(await host.link());
    await this.heading("Inbox").waitFor();
  }

  /** Follows a new pairing link of this host's, at `origin` if that stands in front of the link's own. */
  async pair(host = this.host, origin) {
    const { link, address, client } = await host.cli("pair");
    const url = new URL(link);
    this.origins.push(origin ?? url.origin, origin ?? address);
    await this.page.goto(`${origin ?? url.origin}/${url.hash}`);
    await this.heading("Pair with this host?").waitFor();
    await this.button("Pair").click();
    await this.heading("Inbox").waitFor();
    return client;
  }

  async visit(route) {
    const address = `${this.host.url}/#/${route}`;
    if (this.page.url() !== address) await this.leave(() => this.page.goto(address));
  }

  async tab(name) {
    await this.leave(() => this.page.getByRole("navigation").getByRole("link", { name }).click());
  }

  async back() {
    await this.leave(() => this.button("Back").click());
  }

  /** A screen outlasts its address for a moment, in which a locator that is meant for the next one could match it. */
  async leave(step) {
    const screen = await this.page.locator("main.screen").elementHandle();
    await step();
    await screen.waitForElementState("hidden");
  }

  /** Starts a run of the shell agent from elsewhere, and opens it. */
  async watch(prompt, more) {
    const run = await this.host.run(prompt, more);
    await this.visit(`runs/${run.id}`);
    return run;
  }

  async openItem({ project, id }) {
    await this.visit(`work/${id}?project=${encodeURIComponent(project)}`);
  }

  /** The run that is on the screen. */
  async shownRun() {
    await this.page.waitForURL(/\/runs\//);
    return this.host.call("taskrun.get", { run_id: this.page.url().split("/").at(-1) });
  }

  button = (name) => this.page.getByRole("button", { name, exact: true });
  link = (name) => this.page.getByRole("link", { name });
  heading = (name) => this.page.getByRole("heading", { name, exact: true });
  region = (name) => this.page.getByRole("region", { name, exact: true });
  field = (name) => this.page.getByLabel(name, { exact: true });
  text = (text) => this.page.getByRole("main").getByText(text).first();
  alert = (hasText) => this.page.getByRole("alert").filter({ hasText });
  /** The agent's words, as distinct from the command in the prompt that printed them. */
  said = (text) => this.page.locator(".transcript .prose").filter({ hasText: text }).first();
  line = (kind, hasText) => this.page.locator(`.line.${kind}`, { hasText }).first();
  state = (name) => this.page.locator(".bar .state").getByText(name, { exact: true });

  async unfold(name) {
    await this.page.locator(".step-name").getByText(name, { exact: true }).click();
  }

  async attach(...files) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.button("Attach files").click()]);
    await chooser.setFiles(
      files.map(([name, content]) => ({ name, buffer: Buffer.from(content), mimeType: "text/plain" })),
    );
  }

  /** Waits until the app can open with no server. */
  async stored() {
    await this.page.evaluate(() => navigator.serviceWorker.ready.then(() => null));
  }

  async send(message) {
    await this.field("Message").fill(message);
    await this.button("Send").click();
  }

  async start(prompt) {
    await this.field("Prompt").fill(prompt);
    await this.button("Start run").click();
  }

  /** Holds what is on the screen to every rule of axe's, in both themes, and to the width of the screen. */
  async audit() {
    const { page } = this;
    await page.locator(".skeleton").first().waitFor({ state: "detached" });
    if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      // Only colours differ between the themes.
      const options = { resultTypes: ["violations"], ...(colorScheme === "dark" && { runOnly: ["cat.color"] }) };
      if (options.runOnly) options.rules = { "color-contrast-enhanced": { enabled: false } };
      const { violations } = await page.evaluate((options) => window.axe.run(options), options);
      const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
      assert.ok(found.length === 0, `${page.url()} in ${colorScheme}:\n${found.join("\n")}`);
    }
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(width <= page.viewportSize().width, `${page.url()} scrolls sideways`);
    if (SHOTS) await shoot(page, SHOTS);
  }
}
