// One start of the browser. It is driven over a pipe, and playwright-cli joins it by a socket that the run can't reach.
import { createRequire } from "node:module";
import type * as Playwright from "playwright-core";
import type { BrowserContext, CDPSession, Dialog, Page } from "playwright-core";
import { Cli } from "./cli";
import { ORIGIN_ENGINE } from "./in-page";
import type { Profile } from "./profile";
import { Refusal, inTime } from "./refusal";
import { dropSecrets, isCookieOf } from "./stored";
import type { Filled } from "./sweep";

const STORES = "local_storage,indexeddb,file_systems,cache_storage,service_workers";
const CLOSE_MS = 6000;

export class Launcher {
  readonly cli: Cli;
  private readonly playwright: typeof Playwright;
  private readonly ready: Promise<void>;

  constructor(
    script: string,
    private readonly program: string | undefined,
  ) {
    this.cli = new Cli(script);
    this.playwright = createRequire(script)("playwright-core") as typeof Playwright;
    this.ready = this.playwright.selectors.register("origin", ORIGIN_ENGINE, { contentScript: true });
  }

  async start(profile: Profile, device?: string): Promise<Chromium> {
    const emulated = device === undefined ? {} : this.playwright.devices[device];
    if (!emulated) throw new Refusal("invalid", `There is no device called ${JSON.stringify(device)}.`);
    await this.ready;
    const launch = (chromiumSandbox: boolean) => {
      profile.prepare();
      const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
      const options = { ...emulated, ...signals, chromiumSandbox, channel: "chromium", executablePath: this.program };
      return this.playwright.chromium.launchPersistentContext(profile.data, options);
    };
    // Chromium's own sandbox can't start as root, nor inside some of Palfrey's.
    const launched = process.getuid?.() === 0 ? launch(false) : launch(true).catch(() => launch(false));
    const context = await launched.catch(failedToStart);
    const chromium = new Chromium(context, this.cli, profile, device);
    await chromium.settleIn().catch(async (error: unknown) => {
      await context.close();
      throw error;
    });
    return chromium;
  }
}

/** Playwright's own words bury Chromium's among its flags. */
function failedToStart(error: unknown): never {
  const said = new Set(Array.from(String(error).matchAll(/\[err\] (.*)/g), ([, line]) => line));
  const cause = [...said].slice(-3).join("\n") || String(error).split("\n")[0];
  throw new Refusal("unavailable", `Chromium did not start: ${cause ?? ""}`, "The owner can install the system's own.");
}

export class Chromium {
  /** A page answers nothing while one of these is open. */
  readonly dialogs = new Map<Page, Dialog>();
  /** Whether the agent has tampered with this start of it. */
  isTampered = false;
  /** What it has been given, and may still hold. */
  readonly filled: Filled[] = [];
  /** The sites that it was signed out of as it started. */
  signedOut: string[] = [];
  private keptCookies = "";

  constructor(
    readonly context: BrowserContext,
    private readonly cli: Cli,
    private readonly profile: Profile,
    readonly device?: string,
  ) {
    context.on("dialog", (dialog) => {
      const page = dialog.page();
      if (page) this.dialogs.set(page, dialog);
    });
    context.on("dialogclosed", (dialog) =>
      this.dialogs.forEach((it, page) => it === dialog && this.dialogs.delete(page)),
    );
  }

  async settleIn(): Promise<void> {
    const { holding, sessionCookies } = this.profile.facts;
    await this.context.addCookies(sessionCookies);
    for (const origin of (this.signedOut = holding)) {
      await this.emptyStorage(origin);
      for (const { domain } of await this.context.cookies()) {
        if (isCookieOf(origin, domain)) await this.context.clearCookies({ domain });
      }
    }
    await this.keepCookies();
    this.profile.note({ holding: [] });
    const bound = await this.context.browser()?.bind("palfrey");
    const said = await this.cli.run(["attach", `--endpoint=${bound?.endpoint ?? ""}`, "--session=default"]);
    if (said.failed) throw new Error(said.text);
  }

  /** The tab that playwright-cli works in. */
  async page(): Promise<Page> {
    const listed = this.context.pages().length > 1 ? (await this.cli.run(["tab-list", "--raw"])).text : "";
    const page = this.context.pages()[Number(/^- (\d+): \(current\)/m.exec(listed)?.[1] ?? 0)];
    if (!page) throw new Refusal("conflict", "The browser has no page.", "Open one with `playwright-cli goto URL`.");
    return page;
  }

  async command<T>(page: Page, work: (session: CDPSession) => Promise<T>): Promise<T> {
    const session = await this.context.newCDPSession(page);
    return work(session).finally(() => session.detach());
  }

  async emptyStorage(origin: string): Promise<void> {
    const page = this.context.pages()[0] ?? (await this.context.newPage());
    await this.command(page, (session) => session.send("Storage.clearDataForOrigin", { origin, storageTypes: STORES }));
  }

  async keepCookies(): Promise<void> {
    const sessionCookies = (await this.context.cookies()).filter(({ expires }) => expires < 0);
    const spelled = JSON.stringify(sessionCookies);
    if (spelled !== this.keptCookies) this.profile.note({ sessionCookies });
    this.keptCookies = spelled;
  }

  /** If this is cut short, the next start signs out of each site that was given a secret. `all` has earlier starts' too. */
  async close(all: Filled[]): Promise<void> {
    const echoed = all.filter(({ isEchoed }) => isEchoed);
    const holding = echoed.flatMap(({ sites }) => sites);
    this.profile.note({ holding: [...new Set([...this.profile.facts.holding, ...holding])] });
    for (const filled of echoed) filled.isEchoed = false;
    const tidy = async () => {
      const sought = this.filled.filter(({ secret }) => !secret.isGuessable);
      for (const site of sought.length > 0 ? await dropSecrets(this.context, sought) : [])
        await this.emptyStorage(site);
      await this.keepCookies();
      this.profile.note({ holding });
    };
    await inTime(CLOSE_MS, tidy()).catch(() => undefined);
    await this.context.close();
    this.profile.prepare();
  }
}
