// The verifier's page, and the command line to hold it against.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { BINARY, write } from "./host.js";

/** What it prints, whatever its exit status. */
export function palfrey({ host, path }, ...args) {
  return spawnSync(BINARY, args, { env: host.env, cwd: path, encoding: "utf8" }).stdout;
}

/** Approves and lands an item, unless it is to stay `waiting`, and exports its proofs beside the host's keys. */
export async function prove(shop, script, { title = "Move the launch", waiting = false } = {}) {
  const name = await shop.build(title, script);
  if (!waiting) {
    const { presented } = await shop.host.call("work.get", name);
    await shop.host.call("work.approve", { items: [{ ...name, presented }] });
    await shop.host.call("work.land", name);
  }
  return { name, ...(await exported(shop, name)) };
}

export async function exported(shop, { id }) {
  const [signed, plain, keys] = [`${id}.intoto.jsonl`, `${id}.pcaw.json`, "keys"].map((name) =>
    join(shop.host.root, name),
  );
  await shop.host.cliIn(shop.path, "proof", "export", id, "--signed", "--output", signed);
  await shop.host.cliIn(shop.path, "proof", "export", id, "--output", plain);
  write(keys, palfrey(shop, "proof", "keys"));
  return { signed, plain, keys };
}

export class Verifier {
  /** Opens what `proof page` writes, with the network off. */
  static async fromFile(app) {
    const file = join(app.host.root, "verify.html");
    await app.host.cli("proof", "page", "--output", file);
    await app.page.context().setOffline(true);
    await app.page.goto(pathToFileURL(file).href);
    return new Verifier(app);
  }

  constructor(app) {
    this.app = app;
    this.page = app.page;
  }

  verdict = (name) => this.page.getByRole("status").getByRole("heading", { name, exact: true });
  says = (text) => this.page.getByRole("status").getByText(text).first();
  rows = async (region) =>
    (await this.app.region(region).getByRole("listitem").allTextContents()).map((text) => text.trim());

  /** Drags real files or folders in from outside the browser. */
  async drop(files, target = this.app.heading("Verify a proof")) {
    await target.scrollIntoViewIfNeeded();
    const { x, y } = await target.boundingBox();
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    await this.settled(async () => {
      for (const type of ["dragEnter", "dragOver", "drop"]) {
        await session.send("Input.dispatchDragEvent", { type, x: x + 8, y: y + 8, data });
      }
    });
  }

  async pick(button, files) {
    const [chooser] = await Promise.all([
      this.page.waitForEvent("filechooser"),
      this.app.button(button).press("Enter"),
    ]);
    await this.settled(() => chooser.setFiles(files));
  }

  /** Waits for the check that a step starts, since the verdict before it may read the same. */
  async settled(step) {
    const watch = await this.page.evaluateHandle(() => ({
      done: new Promise((resolve) => {
        const status = document.querySelector("[role=status]");
        new MutationObserver(() => status.textContent !== "Checking" && resolve()).observe(status, {
          childList: true,
          subtree: true,
          characterData: true,
        });
        new MutationObserver(() => document.querySelector("[role=alert]") && resolve()).observe(
          status.closest("main"),
          {
            childList: true,
          },
        );
      }),
    }));
    await step();
    await watch.evaluate(({ done }) => done);
  }

  async startOver() {
    await this.app.button("Start over").click();
    await this.verdict("Drop a proof and its files").waitFor();
  }

  /** In the shape of `reportOf`. */
  async report() {
    const codes = (kind) => this.page.locator(`.proof-${kind} .proof-code`).allTextContents();
    const headline = await this.page.getByRole("status").getByRole("heading").textContent();
    return { headline, errors: await codes("errors"), warnings: await codes("warnings") };
  }
}

/** What `proof verify --json` makes of the same inputs. */
export function reportOf(shop, ...args) {
  const report = JSON.parse(palfrey(shop, "proof", "verify", ...args, "--json"));
  const codes = (all) => all.map(({ code }) => code);
  const headline = report.acceptance_verified ? "Accepted" : report.verified ? "Valid, but not accepted" : "Not valid";
  return { headline, errors: codes(report.errors), warnings: codes(report.warnings) };
}
