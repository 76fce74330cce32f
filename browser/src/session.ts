// A run's browser, from start to start: the agent's commands, and the rules that follow from a secret.
import type { BrowserPage } from "../../web/src/generated/protocol";
import type { Chromium, Launcher } from "./chromium";
import type { Said } from "./cli";
import { checkGuarded, helpFor, parse, spell } from "./commands";
import type { Command } from "./commands";
import { inspect } from "./field";
import type { Field } from "./field";
import { Files } from "./files";
import type { Made } from "./files";
import { fill } from "./fill";
import type { Profile } from "./profile";
import { Refusal, inTime } from "./refusal";
import { Secret, hideAll } from "./secret";
import { keepOneMore, originOf, sweep } from "./sweep";
import type { Filled } from "./sweep";

const LOOK_MS = 3000;
const INSPECT_MS = 10_000;
const FIELDS_KEPT = 32;
const RESTART = "`playwright-cli open URL` starts it afresh without the password. Sign-ins last, and this then works.";

const IF_WRONG =
  "If the site says that it is wrong, don't try again: the owner can replace it with `palfrey passwords add`.";

type Ran = (Said & { files?: Made[] }) | { wants: string[] };

export class Session {
  readonly files = new Files();
  private chromium?: Chromium;
  private name?: string;
  private readonly filled: Filled[] = [];
  private readonly fields = new Map<number, Field>();

  constructor(
    private readonly launcher: Launcher,
    private readonly profile: Profile,
    private readonly note: string,
  ) {}

  /** Those that can be hidden wherever they show. */
  private get secrets(): Secret[] {
    return this.filled.map(({ secret }) => secret).filter(({ isGuessable }) => !isGuessable);
  }

  private get isGuarded(): boolean {
    return Boolean(this.chromium?.filled.length);
  }

  hide(text: string): string {
    return hideAll(this.secrets, text);
  }

  async run(args: string[], given: string[], folder: string): Promise<Ran> {
    const help = helpFor(args);
    if (help) return this.launcher.cli.run(help);
    const command = parse(args);
    const said = (text: string) => {
      const isJson = command.words.some(({ flag }) => flag === "json");
      return { text: `${isJson ? JSON.stringify({ result: text }) : text}\n`, failed: false };
    };
    if (command.name === "list") return said(this.chromium ? `- ${this.name ?? "default"}: open` : "(no browsers)");
    if (this.chromium && command.session && this.name && command.session !== this.name) {
      throw new Refusal("conflict", `A run has one browser, and it is open as ${this.name}.`, "Use tabs, or close it.");
    }
    if (["close", "close-all", "kill-all", "delete-data"].includes(command.name)) {
      await this.close();
      if (command.name === "delete-data") this.profile.erase();
      return said(
        command.name === "delete-data" ? "The browser is closed, and its data deleted." : "The browser is closed.",
      );
    }
    return command.name === "open" ? this.open(command, folder) : this.pass(command, given, folder);
  }

  private async open({ words, session }: Command, folder: string): Promise<Ran> {
    const flag = (name: string) => words.find(({ flag }) => flag === name);
    if (!["chrome", "chromium"].includes(flag("browser")?.value ?? "chrome")) {
      throw new Refusal("invalid", "The only browser here is Chromium.");
    }
    const { signedOut } = await this.restart(flag("device")?.value ?? (flag("mobile") && "Pixel 10"));
    this.name = session;
    const url = words.find(({ kind }) => kind === "url") ?? { kind: "url", value: "about:blank" };
    const ended = signedOut.map((site) => `The sign-in at ${site} has ended, since that may have kept the secret. `);
    const style = words.filter(({ flag }) => flag === "raw" || flag === "json");
    const ran = await this.pass({ name: "goto", nature: "leaves", words: [...style, url] }, [], folder);
    return "text" in ran && style.length === 0
      ? { ...ran, text: `### Browser opened. ${ended.join("")}${this.note}\n${ran.text}` }
      : ran;
  }

  private async restart(device?: string, meanwhile?: () => void): Promise<Chromium> {
    await this.close();
    meanwhile?.();
    const chromium = (this.chromium = await this.launcher.start(this.profile, device));
    chromium.context.on("close", () => this.chromium === chromium && (this.chromium = undefined));
    return chromium;
  }

  async close(): Promise<void> {
    await this.chromium?.close(this.filled);
    this.chromium = undefined;
    this.fields.clear();
    this.files.discard();
  }

  private opened(): Chromium {
    if (this.chromium) return this.chromium;
    throw new Refusal("conflict", "The browser is not open.", "Start it with `playwright-cli open URL`.");
  }

  private async pass(command: Command, given: string[], folder: string): Promise<Ran> {
    const chromium = this.opened();
    if (this.isGuarded) checkGuarded(command, RESTART);
    const wants = command.words.filter(({ kind }) => kind === "in").map(({ value }) => value ?? "");
    if (wants.length !== given.length) return { wants };
    if (command.nature === "tampers" && !chromium.isTampered) {
      this.profile.note({ cleansed: [] });
      chromium.isTampered = true;
    }
    if (command.nature !== "leaves") await sweep(chromium, this.filled);
    if (command.name === "tab-close") await keepOneMore(chromium.context);
    const words = this.files.localise(command.words, given);
    const { text, failed } = await this.launcher.cli.run(spell({ ...command, words }));
    await chromium.keepCookies();
    let isClean = false;
    try {
      isClean = !(await sweep(chromium, this.filled));
    } finally {
      if (!isClean) this.files.discard();
    }
    if (!isClean) {
      const cause =
        "It ran, but the page then showed a secret or had text in a password field, so its output is withheld.";
      throw new Refusal("forbidden", cause, "That has been taken out. Take a new snapshot.");
    }
    if (this.isGuarded) this.files.discard(".log");
    const told = this.isGuarded ? text.replace(/^- New console entries: .*\n/m, "") : text;
    const [placed, files] = this.files.collect(told, command.words, words, folder, this.secrets);
    return { text: this.hide(placed), failed, files };
  }

  /** `id` names the field for {@link fill}. */
  async inspect(id: number, url: string, ref: string, submit?: string | null) {
    const chromium = this.opened();
    const page = await chromium.page();
    const field = await inTime(INSPECT_MS, inspect(page, url, ref, submit));
    await this.requireClean(chromium, field);
    this.fields.set(id, field);
    for (const old of [...this.fields.keys()].slice(0, -FIELDS_KEPT)) this.fields.delete(old);
    const top = originOf(page.url());
    return {
      origin: field.origin,
      kind: field.kind,
      for_new: field.isForNew,
      within: top === field.origin ? null : top,
    };
  }

  /** Nothing can tell what a script has left in a page, so all that it could have touched is made anew. */
  private async requireClean({ isTampered, device }: Chromium, { origin, page, frame }: Field): Promise<void> {
    if (!isTampered && this.profile.isClean(origin) && (this.profile.facts.cleansed === null || !frame.parentFrame()))
      return;
    const [url, isFramed] = [page.url(), frame.parentFrame() !== null];
    // A frame's storage is kept apart for each site that holds it, and can't be emptied by its origin.
    const chromium = await this.restart(device, () => isFramed && this.profile.emptyStorage());
    await chromium.emptyStorage(origin);
    const { cleansed } = this.profile.facts;
    this.profile.note({ cleansed: cleansed && [...cleansed, origin] });
    await this.launcher.cli.run(spell(parse(["goto", "--", url])));
    const cause =
      "You have run scripts, set routes or changed storage in this browser, and they could capture a secret.";
    const hint = "Take a snapshot, fill in the other fields and call this again, with none of those in between.";
    throw new Refusal(
      "conflict",
      `${cause} So it was started afresh, on the same page, with ${isFramed ? "every" : "that"} site's storage emptied.`,
      hint,
    );
  }

  async fill(id: number, text: string) {
    const [chromium, field] = [this.opened(), this.fields.get(id)];
    this.fields.delete(id);
    if (!field)
      throw new Refusal("conflict", "The browser has been restarted.", "Take a snapshot, and call this again.");
    await this.requireClean(chromium, field);
    const sites = [...new Set([field.origin, ...field.actions.map(originOf)])].filter((site) => site !== "null");
    // A `code` in an address is more often a step of the sign-in than what was typed.
    const [{ signature }, parameters] = [field, field.kind === "password" ? field.names : []];
    const filled = {
      secret: new Secret(text),
      sites,
      origins: new Set(sites),
      signature,
      parameters,
      seats: [],
      isEchoed: false,
    };
    this.profile.note({ holding: [...new Set([...this.profile.facts.holding, ...sites])] });
    this.filled.push(filled);
    chromium.filled.push(filled);
    const { alerts, wasSent } = await fill(chromium, field, text, filled, this.filled).catch(async (error: unknown) => {
      if (error instanceof Refusal) throw error;
      // Its words could have the secret, and so could the pages.
      await this.close();
      throw new Refusal("unavailable", "The sign-in went wrong, and the browser was closed.");
    });
    await chromium.keepCookies();
    const url = field.page.isClosed() ? undefined : this.hide(field.page.url());
    const how = wasSent ? "submitted" : "no request followed, so it may need the ref of a button as `submit`";
    const next = `It was filled in and ${how}. The field is empty again. Take a snapshot to see how that went. ${IF_WRONG}`;
    return { ok: true, url, alerts: alerts.length > 0 ? alerts : undefined, next };
  }

  /** The page as the owner sees it. */
  async look(): Promise<Omit<BrowserPage, "at"> | undefined> {
    const chromium = this.chromium;
    const page = await chromium?.page();
    if (!chromium || !page || chromium.dialogs.has(page)) return undefined;
    await sweep(chromium, this.filled);
    const shot = await page.screenshot({ type: "jpeg", quality: 60, scale: "css", caret: "initial", timeout: LOOK_MS });
    const [url, title] = [page.url(), await inTime(LOOK_MS, page.title())].map((text) => this.hide(text).slice(0, 500));
    return { url: url ?? "", title: title ?? "", jpeg: shot.toString("base64") };
  }
}
