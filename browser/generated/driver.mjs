// Generated from browser/src by `npm --prefix web run build`. Don't edit it.
import { createInterface } from "node:readline";
import { createRequire } from "node:module";
import { execFile } from "node:child_process";
import { mkdirSync, existsSync, readFileSync, writeFileSync, renameSync, rmSync, appendFileSync, statSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, basename } from "node:path";
import { randomUUID } from "node:crypto";
import { unescape } from "node:querystring";
import { setTimeout as setTimeout$1 } from "node:timers/promises";
class Refusal extends Error {
  constructor(code, message, hint) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}
async function inTime(ms, work) {
  let timer;
  const late = new Promise((_, reject) => {
    const refusal = new Refusal("unavailable", "The page doesn't answer.", "`playwright-cli open` starts afresh.");
    timer = setTimeout(() => reject(refusal), ms);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
const COMMAND_MS = 12e4;
const OUTPUT_BYTES = 4 << 20;
const WORK = join(tmpdir(), "work");
class Cli {
  constructor(program2) {
    this.program = program2;
    mkdirSync(WORK, { recursive: true });
  }
  run(args) {
    if (!existsSync(this.program)) throw new Refusal("no-agent", "The owner has removed the browser.");
    const env = { ...process.env, NO_UPDATE_NOTIFIER: "1" };
    const options = { cwd: WORK, env, timeout: COMMAND_MS, maxBuffer: OUTPUT_BYTES, windowsHide: true };
    return new Promise((resolve, reject) => {
      execFile(process.execPath, [this.program, ...args], options, (error, stdout, stderr) => {
        if (error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
          reject(new Refusal("too-large", "Its output is over 4 MiB.", "Save it with --filename."));
        } else if (error?.killed) {
          reject(new Refusal("unavailable", "It took over 2 minutes.", "`playwright-cli open` starts afresh."));
        } else
          resolve({
            text: stdout + (/^Error: (.*?)\n +at /ms.exec(stderr)?.[1]?.concat("\n") ?? stderr),
            failed: error !== null
          });
      });
    });
  }
}
function describe(field) {
  if (!(field instanceof HTMLInputElement) || !field.isConnected) return null;
  const signature = ["name", "id", "placeholder", "aria-label"].map((name) => field.getAttribute(name) ?? "").join("\n");
  const labels = Array.from(field.labels ?? [], (label) => label.textContent).join(" ");
  const isNamedSo = /otp|2fa|mfa|code|(^|[^a-z])pin($|[^a-z])/i.test(`${signature} ${labels}`);
  const buttons = Array.from(document.querySelectorAll("[formaction]"));
  const theirs = buttons.filter(({ form }) => form && form === field.form).map((it) => it.getAttribute("formaction"));
  const purpose = field.getAttribute("autocomplete") ?? "";
  return {
    type: field.type,
    signature,
    isOneTime: purpose.includes("one-time-code"),
    isForNew: purpose.includes("new-password"),
    names: [field.name, field.id].filter(Boolean),
    looksLikeCode: isNamedSo || field.maxLength === 1,
    isWritable: !field.disabled && !field.readOnly,
    actions: [field.form?.getAttribute("action"), ...theirs].flatMap(
      (it) => it ? [new URL(it, field.baseURI).href] : []
    )
  };
}
function enter(field, { text, type }) {
  if (field.type !== type || !field.isConnected) return [];
  const letters = Array.from(text);
  const all = Array.from((field.form ?? field.ownerDocument).querySelectorAll("input"));
  const boxes = all.slice(all.indexOf(field)).filter((box) => box.maxLength === 1 && box.type === type);
  const isRow = boxes[0] === field && boxes.length >= letters.length;
  const filled = isRow ? boxes.slice(0, letters.length) : [field];
  for (const [at, box] of filled.entries()) {
    box.focus();
    Reflect.set(HTMLInputElement.prototype, "value", isRow ? letters[at] : text, box);
    box.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true, inputType: "insertText" }));
    box.dispatchEvent(new Event("change", { bubbles: true }));
  }
  return filled;
}
function survey() {
  const spots = [];
  const walk = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node; node = walker.nextNode(); ) {
      if (node instanceof Text && !node.parentElement?.matches("script, style")) spots.push({ node, text: node.data });
      if (!(node instanceof Element) || node.matches("input[type=hidden]")) continue;
      if (node.shadowRoot) walk(node.shadowRoot);
      if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) {
        const element = node;
        const names = ["name", "id", "placeholder", "aria-label"].map((name) => element.getAttribute(name) ?? "");
        spots.push({ node, text: node.value, field: { type: node.type, signature: names.join("\n") } });
      }
      for (const attribute of node.attributes) {
        const isShown = /^(value|href|title|alt|placeholder|aria-(label|description|valuetext))$/.test(attribute.name);
        if (isShown) spots.push({ node: attribute, text: attribute.value });
      }
    }
  };
  walk(document);
  return spots.filter(({ text }) => text.trim());
}
function read(spots) {
  return spots.map(({ text, field }) => ({ text, field }));
}
function rewrite(spots, changes) {
  for (const [at, text] of changes) {
    const spot = spots[at];
    const node = spot instanceof Node ? spot : spot?.node;
    if (node instanceof Element) {
      Reflect.set(Object.getPrototypeOf(node), "value", "", node);
      for (const type of ["input", "change"]) node.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    } else if (node) node.nodeValue = text;
  }
}
async function storage() {
  const texts = Object.values(localStorage).map(String);
  const done = (request) => new Promise(
    (resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject })
  );
  for (const { name = "" } of await indexedDB.databases()) {
    const database = await done(indexedDB.open(name));
    for (const store of database.objectStoreNames) {
      const records = await done(database.transaction(store).objectStore(store).getAll(null, 1e3));
      texts.push(JSON.stringify(records, (_, value) => typeof value === "bigint" ? 0 : value));
    }
    database.close();
  }
  return texts;
}
const ORIGIN_ENGINE = `({
  query: (root, origin) => (self.origin === origin ? root : null),
  queryAll: (root, origin) => (self.origin === origin ? [root] : []),
})`;
const isCookieOf = (origin, domain) => `.${new URL(origin).hostname}`.endsWith(domain.replace(/^\.?/, "."));
async function stored(context, sites, frames) {
  const cookies = (await context.cookies()).filter(({ domain }) => sites.some((site) => isCookieOf(site, domain)));
  const storages = await Promise.all(frames.map((frame) => frame.evaluate(storage).catch(() => [])));
  return [...cookies.map(({ value }) => value), ...storages.flat()];
}
async function dropSecrets(context, all) {
  const holds = (text) => all.some(({ secret }) => secret.isIn(text));
  const [pages, blank, found] = [context.pages(), await context.newPage(), []];
  await Promise.all(pages.map((page) => page.close()));
  for (const { name, domain, path, value } of await context.cookies()) {
    if (holds(value)) await context.clearCookies({ name, domain, path });
  }
  await blank.route("**", (route) => route.fulfill({ contentType: "text/html" }));
  for (const site of new Set(all.flatMap(({ sites }) => sites))) {
    await blank.goto(site, { waitUntil: "commit" });
    if ((await blank.evaluate(storage)).some(holds)) found.push(site);
  }
  return found;
}
const STORES = "local_storage,indexeddb,file_systems,cache_storage,service_workers";
const CLOSE_MS = 6e3;
class Launcher {
  constructor(script2, program2) {
    this.program = program2;
    this.cli = new Cli(script2);
    this.playwright = createRequire(script2)("playwright-core");
    this.ready = this.playwright.selectors.register("origin", ORIGIN_ENGINE, { contentScript: true });
  }
  cli;
  playwright;
  ready;
  async start(profile, device) {
    const emulated = device === void 0 ? {} : this.playwright.devices[device];
    if (!emulated) throw new Refusal("invalid", `There is no device called ${JSON.stringify(device)}.`);
    await this.ready;
    const launch = (chromiumSandbox) => {
      profile.prepare();
      const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
      const options = { ...emulated, ...signals, chromiumSandbox, channel: "chromium", executablePath: this.program };
      return this.playwright.chromium.launchPersistentContext(profile.data, options);
    };
    const launched = process.getuid?.() === 0 ? launch(false) : launch(true).catch(() => launch(false));
    const context = await launched.catch(failedToStart);
    const chromium = new Chromium(context, this.cli, profile, device);
    await chromium.settleIn().catch(async (error) => {
      await context.close();
      throw error;
    });
    return chromium;
  }
}
function failedToStart(error) {
  const said = new Set(Array.from(String(error).matchAll(/\[err\] (.*)/g), ([, line]) => line));
  const cause = [...said].slice(-3).join("\n") || String(error).split("\n")[0];
  throw new Refusal("unavailable", `Chromium did not start: ${cause ?? ""}`, "The owner can install the system's own.");
}
class Chromium {
  constructor(context, cli, profile, device) {
    this.context = context;
    this.cli = cli;
    this.profile = profile;
    this.device = device;
    context.on("dialog", (dialog) => {
      const page = dialog.page();
      if (page) this.dialogs.set(page, dialog);
    });
    context.on(
      "dialogclosed",
      (dialog) => this.dialogs.forEach((it, page) => it === dialog && this.dialogs.delete(page))
    );
  }
  /** A page answers nothing while one of these is open. */
  dialogs = /* @__PURE__ */ new Map();
  /** Whether the agent has tampered with this start of it. */
  isTampered = false;
  /** What it has been given, and may still hold. */
  filled = [];
  /** The sites that it was signed out of as it started. */
  signedOut = [];
  keptCookies = "";
  async settleIn() {
    const { holding, sessionCookies } = this.profile.facts;
    await this.context.addCookies(sessionCookies);
    for (const origin of this.signedOut = holding) {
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
  async page() {
    const listed = this.context.pages().length > 1 ? (await this.cli.run(["tab-list", "--raw"])).text : "";
    const page = this.context.pages()[Number(/^- (\d+): \(current\)/m.exec(listed)?.[1] ?? 0)];
    if (!page) throw new Refusal("conflict", "The browser has no page.", "Open one with `playwright-cli goto URL`.");
    return page;
  }
  async command(page, work) {
    const session2 = await this.context.newCDPSession(page);
    return work(session2).finally(() => session2.detach());
  }
  async emptyStorage(origin) {
    const page = this.context.pages()[0] ?? await this.context.newPage();
    await this.command(page, (session2) => session2.send("Storage.clearDataForOrigin", { origin, storageTypes: STORES }));
  }
  async keepCookies() {
    const sessionCookies = (await this.context.cookies()).filter(({ expires }) => expires < 0);
    const spelled = JSON.stringify(sessionCookies);
    if (spelled !== this.keptCookies) this.profile.note({ sessionCookies });
    this.keptCookies = spelled;
  }
  /** If this is cut short, the next start signs out of each site that was given a secret. `all` has earlier starts' too. */
  async close(all) {
    const echoed = all.filter(({ isEchoed }) => isEchoed);
    const holding = echoed.flatMap(({ sites }) => sites);
    this.profile.note({ holding: [.../* @__PURE__ */ new Set([...this.profile.facts.holding, ...holding])] });
    for (const filled of echoed) filled.isEchoed = false;
    const tidy = async () => {
      const sought = this.filled.filter(({ secret }) => !secret.isGuessable);
      for (const site of sought.length > 0 ? await dropSecrets(this.context, sought) : [])
        await this.emptyStorage(site);
      await this.keepCookies();
      this.profile.note({ holding });
    };
    await inTime(CLOSE_MS, tidy()).catch(() => void 0);
    await this.context.close();
    this.profile.prepare();
  }
}
const PASSING = [
  ...["Service Worker", "Cache", "Code Cache", "Sessions", "Session Storage", "Shared Dictionary"],
  ...["History", "Web Data", "Login Data"].flatMap((name) => [name, `${name}-journal`])
];
const STORAGE = ["Local Storage", "IndexedDB", "WebStorage", "File System"];
const LOCKS = ["SingletonLock", "SingletonSocket", "SingletonCookie"];
class Profile {
  data;
  file;
  constructor(folder2) {
    this.data = join(folder2, "chromium");
    this.file = join(folder2, "facts.json");
  }
  get facts() {
    if (!existsSync(this.file)) return { cleansed: null, holding: [], sessionCookies: [] };
    return JSON.parse(readFileSync(this.file, "utf8"));
  }
  /** It is on the disk before whatever it warns of happens. */
  note(change) {
    writeFileSync(`${this.file}.new`, JSON.stringify({ ...this.facts, ...change }), { mode: 384, flush: true });
    renameSync(`${this.file}.new`, this.file);
  }
  isClean(origin) {
    return this.facts.cleansed?.includes(origin) ?? true;
  }
  /** The supervisor holds the profile's lock, so any of Chromium's own is stale. */
  prepare() {
    mkdirSync(join(this.data, "Default"), { recursive: true, mode: 448 });
    this.remove([...LOCKS, ...PASSING.map((name) => join("Default", name))]);
    const preferences = {
      autofill: { profile_enabled: false, credit_card_enabled: false },
      credentials_enable_service: false
    };
    writeFileSync(join(this.data, "Default", "Preferences"), JSON.stringify(preferences));
  }
  /** Of every site, apart from cookies. */
  emptyStorage() {
    this.remove(STORAGE.map((name) => join("Default", name)));
    this.note({ cleansed: null });
  }
  erase() {
    this.remove(["."]);
    rmSync(this.file, { force: true });
  }
  remove(paths) {
    for (const path of paths) rmSync(join(this.data, path), { recursive: true, force: true, maxRetries: 5 });
  }
}
const TABLE = {
  acts: `
    type text --submit
    click target text --modifiers=
    dblclick target text --modifiers=
    fill target text --submit
    drag target target
    drop target --path=in --data=
    hover target
    select target text
    upload in
    check target
    uncheck target
    snapshot target --filename=out --depth= --boxes
    find text --regex= --filename=out
    screenshot target --filename=out --type= --full-page --hires
    pdf --filename=out
    generate-locator target
    resize text
    reload
    press text
    keydown text
    keyup text
    mousemove text
    mousedown text
    mouseup text
    mousewheel text
    set-color-scheme text
    set-reduced-motion text
    set-forced-colors text
    set-contrast text
    set-media text
    clear-color-scheme
    clear-reduced-motion
    clear-forced-colors
    clear-contrast
    clear-media`,
  leaves: `
    open url --browser= --device= --mobile --persistent
    close
    close-all
    kill-all
    delete-data
    list --all
    goto url
    go-back
    go-forward
    tab-list
    tab-new url
    tab-close text
    tab-select text
    dialog-accept text
    dialog-dismiss
    cookie-delete text
    cookie-clear
    localstorage-delete text
    localstorage-clear
    sessionstorage-delete text
    sessionstorage-clear
    network-state-set text
    route-list
    unroute text`,
  probes: `
    console text --clear
    requests --static --filter= --clear
    request text --filename=out
    request-headers text --filename=out
    request-body text --filename=out
    response-headers text --filename=out
    response-body text --filename=out
    state-save out
    cookie-list --domain= --path=
    cookie-get text
    localstorage-list
    localstorage-get text
    sessionstorage-list
    sessionstorage-get text
    webmcp-list
    webmcp-call text --params= --frame=`,
  tampers: `
    eval text target --filename=out
    route text --status= --body= --content-type= --header= --remove-header=
    state-load in
    cookie-set text --domain= --path= --expires= --httpOnly --secure --sameSite=
    localstorage-set text
    sessionstorage-set text`
};
const RULES = new Map(
  Object.entries(TABLE).flatMap(
    ([nature, lines]) => Array.from(lines.trim().split(/\n\s*/), (line) => {
      const [name = "", ...words] = line.split(" ");
      const flags = words.filter((word) => word.startsWith("--")).map((word) => word.slice(2));
      return [name, { nature, flags, takes: words.filter((word) => !word.startsWith("--")) }];
    })
  )
);
const WHY_NOT = [
  [/^run-code$/, "It would run outside the page, where passwords are. `eval` runs a script in the page."],
  [/^(tracing|video|recording)-/, "A recording could hold a password. Take screenshots instead."],
  [/^install/, "Palfrey installs the browser, and your instructions say where its skill is."]
];
const isFlag = (word) => /^(--.|-[a-z](=|$))/i.test(word);
function helpFor(args) {
  const before = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (before.includes("--version") || before.includes("-v")) return ["--version"];
  const isWanted = args.length === 0 || before.includes("--help") || before.includes("-h");
  return isWanted ? [...args.filter((word) => /^[a-z][a-z-]*$/.test(word)).slice(0, 1), "--help"] : void 0;
}
function parse(args) {
  const [rest, words, bare] = [[...args], [], []];
  let session2;
  const rule = () => RULES.get(bare[0] ?? "") ?? refuse(bare[0]);
  for (let word; (word = rest.shift()) !== void 0; ) {
    const [, flag = "", value] = /^--?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (word === "--") bare.push(...rest.splice(0));
    else if (!isFlag(word)) bare.push(word);
    else if (flag === "s" || flag === "session") session2 = value ?? rest.shift();
    else if (flag === "raw" || flag === "json" || rule().flags.includes(flag)) words.push({ flag, kind: "switch" });
    else {
      const known = rule().flags.find((known2) => known2.startsWith(`${flag}=`));
      if (!known) throw new Refusal("invalid", `\`${bare[0] ?? ""}\` has no ${word} here.`, flagsOf(rule()));
      words.push({ flag, value: value ?? rest.shift() ?? "", kind: known.slice(flag.length + 1) });
    }
  }
  const { nature, takes } = rule();
  for (const [at, value] of bare.slice(1).entries()) {
    const kind = takes[at] ?? takes.at(-1) ?? "text";
    words.push({ kind, value: kind === "url" ? address(value) : value });
  }
  return { name: bare[0] ?? "", nature, words, session: session2 };
}
function flagsOf({ flags }) {
  return `Its flags are: ${[...flags, "raw", "json"].map((flag) => `--${flag.replace(/=.*/, "")}`).join(", ")}.`;
}
function refuse(name) {
  if (!name) throw new Refusal("invalid", "Name a command first.", "`playwright-cli --help` lists them.");
  const why = WHY_NOT.find(([names]) => names.test(name))?.[1] ?? `It has: ${[...RULES.keys()].join(", ")}.`;
  throw new Refusal("forbidden", `Palfrey's browser has no \`${name}\`.`, why);
}
function address(typed) {
  const lacksScheme = !/^[a-z][a-z0-9+.-]*:(?!\d+(\/|$))/i.test(typed.trim());
  const scheme = /^(localhost|127\.|\[::1\]|[^/]*\.localhost\b)/i.test(typed.trim()) ? "http://" : "https://";
  const whole = lacksScheme ? scheme + typed.trim() : typed;
  const url = URL.canParse(whole) ? new URL(whole) : void 0;
  if (url && (["http:", "https:", "data:"].includes(url.protocol) || url.href === "about:blank")) return url.href;
  const hint = "To see a file of yours, serve its folder: python3 -m http.server --bind 127.0.0.1";
  throw new Refusal("forbidden", "The browser opens only http, https and data addresses, and about:blank.", hint);
}
function spell({ name, words }) {
  const flags = words.flatMap(
    ({ flag, value }) => flag ? [`--${flag}${value === void 0 ? "" : `=${value}`}`] : []
  );
  return [name, ...flags, "--", ...words.flatMap(({ flag, value }) => flag ? [] : [value ?? ""])];
}
const isRef = (target) => /^(f\d+)?e\d+$/.test(target);
function checkGuarded({ name, nature, words }, wayOut) {
  const refuse2 = (what) => {
    throw new Refusal("forbidden", `A password was filled in this browser, and ${what} could reveal it.`, wayOut);
  };
  if (nature === "probes" || nature === "tampers") refuse2(`\`${name}\``);
  if (words.some(({ kind, value }) => kind === "target" && !isRef(value ?? ""))) {
    refuse2("a selector, in place of a snapshot's ref,");
  }
}
const HIDDEN = "[hidden by Palfrey]";
function inBase64(bytes) {
  return [0, 1, 2].flatMap((lead) => {
    const whole = Buffer.concat([Buffer.alloc(lead), bytes]).toString("base64");
    const core = whole.slice(Math.ceil(lead * 4 / 3), Math.floor((lead + bytes.length) * 4 / 3));
    return [core, core.replaceAll("+", "-").replaceAll("/", "_"), encodeURIComponent(core)];
  });
}
class Secret {
  /**
   * Hiding a text wherever it shows lets an agent test its guesses, by the thousand. So one that could be guessed, such as
   * a PIN, is looked for only once, in the page that its sign-in led to.
   */
  isGuessable;
  forms;
  pattern;
  constructor(text) {
    this.isGuessable = text.length < 8 || /^\d{0,12}$/.test(text);
    const quoted = [JSON.stringify(text).slice(1, -1), text.replaceAll("'", "''"), text.replace(/\s+/g, " ").trim()];
    const inUrl = [encodeURIComponent(text), encodeURI(text), new URLSearchParams({ "": text }).toString().slice(1)];
    const twice = quoted.map((form) => JSON.stringify(form).slice(1, -1));
    const encoded = [Buffer.from(text, "latin1"), ...[text, ...quoted, ...inUrl].map((form) => Buffer.from(form))];
    const all = [text, ...quoted, ...twice, ...inUrl, ...this.isGuessable ? [] : encoded.flatMap(inBase64)];
    this.forms = [...new Set(all)].filter(Boolean).sort((a, b) => b.length - a.length);
    const any = this.forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
    this.pattern = new RegExp(this.isGuessable ? `(?<![\\p{L}\\p{N}])(?:${any})(?![\\p{L}\\p{N}])` : any, "gu");
  }
  isIn(text) {
    return text.search(this.pattern) >= 0;
  }
  isAmong(bytes) {
    return this.forms.some((form) => bytes.includes(form));
  }
  /** All of a text that has a guessable one goes, so that what is left doesn't tell which guess it was. */
  hide(text) {
    return this.isGuessable && this.isIn(text) ? HIDDEN : text.replace(this.pattern, HIDDEN);
  }
}
const hideAll = (secrets, text) => secrets.reduce((left, secret) => secret.hide(left), text);
const FRAME_MS = 1e4;
const TRIES = 3;
const BUSY = new Refusal(
  "unavailable",
  "A page is loading or busy, and can't be checked for the password yet.",
  "Take a snapshot in a while, or leave it with `goto` or `tab-close`."
);
const originOf = (url) => URL.canParse(url) ? new URL(url).origin : "null";
function ownerOf(frame) {
  const parent = frame.url().startsWith("about:") ? frame.parentFrame() : null;
  return parent ? ownerOf(parent) : originOf(frame.url());
}
async function keepOneMore(context) {
  if (context.pages().length < 2) await context.newPage();
}
async function closeTab(page) {
  await keepOneMore(page.context());
  await page.close();
}
async function sweep(chromium, all) {
  let found = false;
  for (const page of chromium.context.pages().filter((page2) => !chromium.dialogs.has(page2))) {
    for (const frame of page.frames()) {
      const its = all.filter(({ origins }) => origins.has(ownerOf(frame)));
      const sought = its.filter(({ secret, seats }) => !secret.isGuessable || seats.includes(frame));
      const held = its.filter((filled) => chromium.filled.includes(filled));
      if (sought.length + held.length > 0 && await sweepUntilClean(page, frame, sought, held)) found = true;
    }
  }
  return found;
}
async function sweepUntilClean(page, frame, sought, held) {
  let found = false;
  for (let tries = 0; tries < TRIES; tries++) {
    if (frame.isDetached() || page.isClosed()) return found;
    try {
      const changes = await inTime(
        FRAME_MS,
        Promise.all([sweepText(frame, sought, held), sweepAddress(frame, sought, held)])
      );
      if (!changes.includes(true)) return found;
      found = true;
    } catch (error) {
      if (error instanceof Refusal) throw BUSY;
    }
  }
  await closeTab(page);
  throw new Refusal(
    "forbidden",
    "The page could not be cleared of a secret, so its tab was closed.",
    "Go on with `goto`."
  );
}
async function sweepText(frame, sought, held) {
  const [spots, secrets] = [await frame.evaluateHandle(survey), sought.map(({ secret }) => secret)];
  const changes = (await spots.evaluate(read)).flatMap(({ text, field }, at) => {
    for (const filled of sought) filled.isEchoed ||= filled.secret.isIn(text);
    const isIts = ({ signature }) => field?.type === "password" || signature.trim() && signature === field?.signature;
    const hidden = held.some(isIts) ? "" : hideAll(secrets, text);
    return hidden === text ? [] : [[at, hidden]];
  });
  if (changes.length > 0) await spots.evaluate(rewrite, changes);
  await spots.dispose();
  return changes.length > 0;
}
async function sweepAddress(frame, sought, held) {
  if (!frame.url().startsWith("http")) return false;
  const { href, pathname, searchParams } = new URL(frame.url());
  const has = (text) => sought.some(({ secret }) => secret.isIn(text));
  if (!has(href) && !held.some(({ parameters }) => parameters.some((name) => searchParams.get(name)))) return false;
  await frame.evaluate((address2) => history.replaceState(history.state, "", address2), has(pathname) ? "/" : pathname);
  return true;
}
const FIND_MS = 2e3;
const AGAIN = "Take a snapshot, and give the field's ref from that.";
function isSecure(url) {
  const { protocol, hostname } = URL.canParse(url) ? new URL(url) : { protocol: "", hostname: "" };
  return protocol === "https:" || protocol === "http:" && /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(hostname);
}
async function find(page, ref) {
  const located = isRef(ref) ? page.locator(`aria-ref=${ref}`).elementHandle({ timeout: FIND_MS }) : void 0;
  const element = await located?.catch(() => void 0);
  const frame = await element?.ownerFrame();
  if (!element || !frame) throw new Refusal("not-found", `The page has nothing with the ref ${ref}.`, AGAIN);
  return [element, frame];
}
async function inspect(page, url, ref, submit2) {
  const [element, frame] = await find(page, ref);
  const origin = originOf(frame.url());
  if (!isSecure(frame.url()) || !await element.$(`origin=${origin}`)) {
    throw new Refusal("forbidden", "A secret goes only into a site's own page, on HTTPS or loopback.");
  }
  const claims = url.includes("://") ? [url] : [`https://${url}`, `http://${url}`];
  if (!claims.map(originOf).includes(origin)) {
    const hint = "If that is the site to sign in to, give its address as `url`.";
    throw new Refusal("forbidden", `That field belongs to ${origin}, and not to the \`url\` that you gave.`, hint);
  }
  const facts = await element.evaluate(describe);
  const kind = facts && kindOf(facts);
  if (!facts?.isWritable || !kind || !await element.isVisible()) {
    const hint = "Give the ref of the password's own field. If that is showing its text, have the page hide it again.";
    throw new Refusal("forbidden", "That is not a field for a password, a PIN or a one-time code.", hint);
  }
  if (facts.actions.some((action) => action.startsWith("http") && !isSecure(action))) {
    throw new Refusal("forbidden", "That field's form is sent without HTTPS.");
  }
  const [button, its] = submit2 ? await find(page, submit2) : [void 0, frame];
  if (its !== frame) throw new Refusal("invalid", "`submit` must be in the same frame as the field.");
  return { ...facts, page, frame, element, button, origin, kind };
}
function kindOf({ type, isOneTime, looksLikeCode }) {
  if (type === "password") return isOneTime ? "code" : "password";
  return ["text", "tel", "number"].includes(type) && (isOneTime || looksLikeCode) ? "code" : void 0;
}
const OWN = ".playwright-cli";
const FILE_BYTES = 100 << 20;
const PIECE_BYTES = 192 << 10;
const KEPT = 32;
class Files {
  uploads = [];
  leaving = /* @__PURE__ */ new Map();
  put(id, data) {
    const folder2 = this.upload(id);
    if (!this.uploads.includes(id)) this.uploads.push(id);
    for (const old of this.uploads.splice(0, this.uploads.length - KEPT))
      rmSync(this.upload(old), { recursive: true, force: true });
    mkdirSync(folder2, { recursive: true });
    appendFileSync(join(folder2, ".part"), Buffer.from(data, "base64"));
    if (statSync(join(folder2, ".part")).size <= FILE_BYTES) return;
    rmSync(folder2, { recursive: true });
    throw new Refusal("too-large", "A file for the browser can be at most 100 MiB.");
  }
  get(id, offset) {
    const bytes = this.leaving.get(id);
    if (!bytes) throw new Refusal("not-found", "That file has gone.");
    const more = offset + PIECE_BYTES < bytes.length;
    if (!more) this.leaving.delete(id);
    return { data: bytes.subarray(offset, offset + PIECE_BYTES).toString("base64"), more };
  }
  /** The words, with each of the run's paths changed for one here. */
  localise(words, given) {
    const ids = [...given];
    return words.map((word) => {
      const name = basename(word.value ?? "").replace(/^\.*$/, "file");
      if (word.kind === "out") return { ...word, value: `named/${randomUUID()}/${name}` };
      if (word.kind !== "in") return word;
      const folder2 = this.upload(ids.shift() ?? "");
      renameSync(join(folder2, ".part"), join(folder2, name));
      return { ...word, value: join(folder2, name) };
    });
  }
  /** Takes up the files that a command wrote, and gives its text the paths that they will have. */
  collect(text, words, local, folder2, secrets) {
    const files = [];
    const take = (here, path, isNamed) => {
      const bytes = statSync(here).size <= FILE_BYTES ? clean(readFileSync(here), path, secrets) : void 0;
      const id = randomUUID();
      if (bytes) files.push({ id, path, isNamed });
      if (bytes) this.leaving.set(id, bytes);
      else text += `
${path} was not saved: it is over 100 MiB, or it has a password in it.
`;
      if (!here.endsWith(".log")) rmSync(here);
    };
    for (const [at, { kind, value: here = "" }] of local.entries()) {
      const path = words[at]?.value ?? "";
      if (kind === "in" || kind === "out") text = text.replaceAll(here, () => path);
      if (kind === "out" && existsSync(join(WORK, here))) take(join(WORK, here), path, true);
    }
    for (const name of existsSync(join(WORK, OWN)) ? readdirSync(join(WORK, OWN)) : []) {
      if (!text.includes(join(OWN, name))) continue;
      const shown2 = hideAll(secrets, name);
      text = text.replaceAll(join(OWN, name), () => join(folder2, shown2));
      take(join(WORK, OWN, name), shown2, false);
    }
    for (const id of [...this.leaving.keys()].slice(0, -KEPT)) this.leaving.delete(id);
    return [text, files];
  }
  /** All that playwright-cli has written, or only its logs. None of that may reach the run any more. */
  discard(ending = "") {
    if (!ending) rmSync(join(WORK, "named"), { recursive: true, force: true });
    for (const name of existsSync(join(WORK, OWN)) ? readdirSync(join(WORK, OWN)) : []) {
      if (name.endsWith(ending)) rmSync(join(WORK, OWN, name), { recursive: true, force: true });
    }
  }
  upload(id) {
    if (!/^[0-9a-f]{32}$/.test(id)) throw new Refusal("invalid", "That is not a file's id.");
    return join(WORK, "given", id);
  }
}
function clean(bytes, path, secrets) {
  if (!secrets.some((secret) => secret.isAmong(bytes))) return bytes;
  return /\.(ya?ml|log)$/.test(path) ? Buffer.from(hideAll(secrets, bytes.toString())) : void 0;
}
const [ENABLE_MS, QUIET_MS, START_MS, SETTLE_MS, STEP_MS] = [400, 750, 5e3, 15e3, 5e3];
async function fill(chromium, field, text, filled, all) {
  const [{ context }, { page }, { secret }] = [chromium, field, filled];
  const seats = () => [.../* @__PURE__ */ new Set([field.frame, page.mainFrame()])].filter((it) => filled.sites.includes(originOf(it.url())));
  const isSought = !secret.isGuessable || !(await inTime(STEP_MS, gather(context, filled, seats()))).some((it) => secret.isIn(it));
  const alerts = [];
  const answer2 = (dialog) => {
    if (dialog.page() === page && seats().includes(page.mainFrame()))
      alerts.push(isSought ? secret.hide(dialog.message()) : dialog.message());
    (dialog.type() === "prompt" ? dialog.dismiss() : dialog.accept()).catch(() => void 0);
  };
  const follow = (frame) => {
    const isOnWay = (frame === field.frame || !frame.parentFrame()) && frame.url().startsWith("http");
    if (isOnWay && !secret.isGuessable) filled.origins.add(originOf(frame.url()));
  };
  context.on("dialog", answer2);
  page.on("framenavigated", follow);
  try {
    const wasSent = await submit(context, field, text);
    filled.seats = isSought ? seats() : [];
    await sweep(chromium, all);
    if (secret.isGuessable && isSought) {
      filled.isEchoed ||= (await inTime(STEP_MS, stored(context, filled.sites, seats()))).some((it) => secret.isIn(it));
    }
    for (const open of context.pages()) await forgetWay(chromium, open, open === page, filled);
    return { alerts, wasSent };
  } finally {
    filled.seats = [];
    context.off("dialog", answer2);
    page.off("framenavigated", follow);
  }
}
async function gather(context, { sites }, frames) {
  const texts = await stored(context, sites, frames);
  for (const frame of frames) {
    const spots = await (await frame.evaluateHandle(survey)).evaluate(read);
    texts.push(frame.url(), ...spots.map(({ text }) => text));
  }
  return texts.flatMap((text) => [text, unescape(text), unescape(unescape(text))]);
}
async function submit(context, { element, button, type, frame }, text) {
  const traffic = watch(context, frame);
  try {
    const gone = new Refusal("conflict", "The field has changed or gone.", "Take a snapshot, and call this again.");
    const boxes = await inTime(STEP_MS, element.evaluateHandle(enter, { text, type })).catch(() => void 0);
    const count = await boxes?.evaluate((boxes2) => boxes2.length).catch(() => 1);
    if (!boxes || !count) throw gone;
    const press = async () => {
      const last = await boxes.evaluateHandle((boxes2) => boxes2.at(-1));
      await (button?.click({ timeout: STEP_MS }) ?? last.asElement()?.press("Enter", { timeout: STEP_MS }));
    };
    await setTimeout$1(ENABLE_MS);
    await inTime(STEP_MS, press()).catch(() => void 0);
    const wasSent = await traffic.quiet();
    const emptied = Array.from({ length: count }, (_, at) => [at, ""]);
    await inTime(STEP_MS, boxes.evaluate(rewrite, emptied)).catch(() => void 0);
    return wasSent;
  } finally {
    traffic.stop();
  }
}
function watch(context, frame) {
  const open = /* @__PURE__ */ new Set();
  let last;
  const begin = (request) => {
    const isAwaited = ["document", "fetch", "xhr", "script"].includes(request.resourceType());
    if (isAwaited && !request.serviceWorker()) open.add(request);
  };
  const end = (request) => open.delete(request) && (last = Date.now());
  context.on("request", begin).on("requestfinished", end).on("requestfailed", end);
  return {
    /** Returns whether there was any request. A site may first solve a captcha, or derive a key. */
    async quiet() {
      const began = Date.now();
      const isBusy = () => open.size > 0 || Date.now() < (last ? Math.max(last, began) + QUIET_MS : began + START_MS);
      while (Date.now() < began + SETTLE_MS && isBusy() && !frame.page().isClosed()) await setTimeout$1(50);
      if (!frame.isDetached() && !frame.page().isClosed() && [...open].some((request) => request.isNavigationRequest() && request.frame() === frame)) {
        await closeTab(frame.page());
        throw new Refusal("unavailable", "The site did not answer the sign-in in 15 seconds, so its tab was closed.");
      }
      return last !== void 0 || open.size > 0 || frame.page().isClosed();
    },
    stop: () => context.off("request", begin).off("requestfinished", end).off("requestfailed", end)
  };
}
async function forgetWay(chromium, page, isFields, { origins }) {
  const frames = page.frames().filter((frame) => origins.has(originOf(frame.url())));
  for (const frame of frames) {
    await inTime(
      STEP_MS,
      frame.evaluate(() => history.replaceState(history.state, "", location.href))
    ).catch(() => void 0);
  }
  if (!page.isClosed() && (frames.length > 0 || isFields)) {
    await chromium.command(page, (session2) => session2.send("Page.resetNavigationHistory")).catch(() => closeTab(page));
  }
}
const LOOK_MS = 3e3;
const INSPECT_MS = 1e4;
const RESTART = "`playwright-cli open URL` starts it afresh without the password. Sign-ins last, and this then works.";
const IF_WRONG = "If the site says that it is wrong, don't try again: the owner can replace it with `palfrey passwords add`.";
class Session {
  constructor(launcher, profile, note2) {
    this.launcher = launcher;
    this.profile = profile;
    this.note = note2;
  }
  files = new Files();
  chromium;
  name;
  filled = [];
  fields = /* @__PURE__ */ new Map();
  /** Those that can be hidden wherever they show. */
  get secrets() {
    return this.filled.map(({ secret }) => secret).filter(({ isGuessable }) => !isGuessable);
  }
  get isGuarded() {
    return Boolean(this.chromium?.filled.length);
  }
  hide(text) {
    return hideAll(this.secrets, text);
  }
  async run(args, given, folder2) {
    const help = helpFor(args);
    if (help) return this.launcher.cli.run(help);
    const command = parse(args);
    const said = (text) => {
      const isJson = command.words.some(({ flag }) => flag === "json");
      return { text: `${isJson ? JSON.stringify({ result: text }) : text}
`, failed: false };
    };
    if (command.name === "list") return said(this.chromium ? `- ${this.name ?? "default"}: open` : "(no browsers)");
    if (this.chromium && command.session && this.name && command.session !== this.name) {
      throw new Refusal("conflict", `A run has one browser, and it is open as ${this.name}.`, "Use tabs, or close it.");
    }
    if (["close", "close-all", "kill-all", "delete-data"].includes(command.name)) {
      await this.close();
      if (command.name === "delete-data") this.profile.erase();
      return said(
        command.name === "delete-data" ? "The browser is closed, and its data deleted." : "The browser is closed."
      );
    }
    return command.name === "open" ? this.open(command, folder2) : this.pass(command, given, folder2);
  }
  async open({ words, session: session2 }, folder2) {
    const flag = (name) => words.find(({ flag: flag2 }) => flag2 === name);
    if (!["chrome", "chromium"].includes(flag("browser")?.value ?? "chrome")) {
      throw new Refusal("invalid", "The only browser here is Chromium.");
    }
    const { signedOut } = await this.restart(flag("device")?.value ?? (flag("mobile") && "Pixel 10"));
    this.name = session2;
    const url = words.find(({ kind }) => kind === "url") ?? { kind: "url", value: "about:blank" };
    const ended = signedOut.map((site) => `The sign-in at ${site} has ended, since that may have kept the secret. `);
    const style = words.filter(({ flag: flag2 }) => flag2 === "raw" || flag2 === "json");
    const ran = await this.pass({ name: "goto", nature: "leaves", words: [...style, url] }, [], folder2);
    return "text" in ran && style.length === 0 ? { ...ran, text: `### Browser opened. ${ended.join("")}${this.note}
${ran.text}` } : ran;
  }
  async restart(device, meanwhile) {
    await this.close();
    meanwhile?.();
    const chromium = this.chromium = await this.launcher.start(this.profile, device);
    chromium.context.on("close", () => this.chromium === chromium && (this.chromium = void 0));
    return chromium;
  }
  async close() {
    await this.chromium?.close(this.filled);
    this.chromium = void 0;
    this.fields.clear();
    this.files.discard();
  }
  opened() {
    if (this.chromium) return this.chromium;
    throw new Refusal("conflict", "The browser is not open.", "Start it with `playwright-cli open URL`.");
  }
  async pass(command, given, folder2) {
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
      isClean = !await sweep(chromium, this.filled);
    } finally {
      if (!isClean) this.files.discard();
    }
    if (!isClean) {
      const cause = "It ran, but the page then showed a secret or had text in a password field, so its output is withheld.";
      throw new Refusal("forbidden", cause, "That has been taken out. Take a new snapshot.");
    }
    if (this.isGuarded) this.files.discard(".log");
    const told = this.isGuarded ? text.replace(/^- New console entries: .*\n/m, "") : text;
    const [placed, files] = this.files.collect(told, command.words, words, folder2, this.secrets);
    return { text: this.hide(placed), failed, files };
  }
  /** `id` names the field for {@link fill}. */
  async inspect(id, url, ref, submit2) {
    const chromium = this.opened();
    const page = await chromium.page();
    const field = await inTime(INSPECT_MS, inspect(page, url, ref, submit2));
    await this.requireClean(chromium, field);
    this.fields.set(id, field);
    for (const old of [...this.fields.keys()].slice(0, -32)) this.fields.delete(old);
    const top = originOf(page.url());
    return {
      origin: field.origin,
      kind: field.kind,
      for_new: field.isForNew,
      within: top === field.origin ? null : top
    };
  }
  /** Nothing can tell what a script has left in a page, so all that it could have touched is made anew. */
  async requireClean({ isTampered, device }, { origin, page, frame }) {
    if (!isTampered && this.profile.isClean(origin) && (this.profile.facts.cleansed === null || !frame.parentFrame()))
      return;
    const [url, isFramed] = [page.url(), frame.parentFrame() !== null];
    const chromium = await this.restart(device, () => isFramed && this.profile.emptyStorage());
    await chromium.emptyStorage(origin);
    const { cleansed } = this.profile.facts;
    this.profile.note({ cleansed: cleansed && [...cleansed, origin] });
    await this.launcher.cli.run(spell(parse(["goto", "--", url])));
    const cause = "You have run scripts, set routes or changed storage in this browser, and they could capture a secret.";
    const hint = "Take a snapshot, fill in the other fields and call this again, with none of those in between.";
    throw new Refusal(
      "conflict",
      `${cause} So it was started afresh, on the same page, with ${isFramed ? "every" : "that"} site's storage emptied.`,
      hint
    );
  }
  async fill(id, text) {
    const [chromium, field] = [this.opened(), this.fields.get(id)];
    this.fields.delete(id);
    if (!field)
      throw new Refusal("conflict", "The browser has been restarted.", "Take a snapshot, and call this again.");
    await this.requireClean(chromium, field);
    const sites = [.../* @__PURE__ */ new Set([field.origin, ...field.actions.map(originOf)])].filter((site) => site !== "null");
    const [{ signature }, parameters] = [field, field.kind === "password" ? field.names : []];
    const filled = {
      secret: new Secret(text),
      sites,
      origins: new Set(sites),
      signature,
      parameters,
      seats: [],
      isEchoed: false
    };
    this.profile.note({ holding: [.../* @__PURE__ */ new Set([...this.profile.facts.holding, ...sites])] });
    this.filled.push(filled);
    chromium.filled.push(filled);
    const { alerts, wasSent } = await fill(chromium, field, text, filled, this.filled).catch(async (error) => {
      if (error instanceof Refusal) throw error;
      await this.close();
      throw new Refusal("unavailable", "The sign-in went wrong, and the browser was closed.");
    });
    await chromium.keepCookies();
    const url = field.page.isClosed() ? void 0 : this.hide(field.page.url());
    const how = wasSent ? "submitted" : "no request followed, so it may need the ref of a button as `submit`";
    const next = `It was filled in and ${how}. The field is empty again. Take a snapshot to see how that went. ${IF_WRONG}`;
    return { ok: true, url, alerts: alerts.length > 0 ? alerts : void 0, next };
  }
  /** The page as the owner sees it. */
  async look() {
    const chromium = this.chromium;
    const page = await chromium?.page();
    if (!chromium || !page || chromium.dialogs.has(page)) return void 0;
    await sweep(chromium, this.filled);
    const shot = await page.screenshot({ type: "jpeg", quality: 60, scale: "css", caret: "initial", timeout: LOOK_MS });
    const [url, title] = [page.url(), await inTime(LOOK_MS, page.title())].map((text) => this.hide(text).slice(0, 500));
    return { url: url ?? "", title: title ?? "", jpeg: shot.toString("base64") };
  }
}
const PAUSE_MS = 400;
const PICTURE_CHARS = 1 << 20;
const [script = "", program, folder = "", note = ""] = process.argv.slice(2);
const session = new Session(new Launcher(script, program || void 0), new Profile(folder), note);
const say = (message) => process.stdout.write(`${JSON.stringify(message, wellFormed)}
`);
let [turn, shown] = [Promise.resolve(), ""];
let pause;
function wellFormed(_, value) {
  return typeof value === "string" ? Buffer.from(value).toString() : value;
}
function inTurn(step) {
  turn = turn.then(step).catch(() => void 0);
}
async function look() {
  const page = await session.look();
  if (!page || page.jpeg.length > PICTURE_CHARS || page.url + page.jpeg === shown) return;
  shown = page.url + page.jpeg;
  say({ page });
}
async function serve(request) {
  switch (request.op) {
    case "run":
      return session.run(request.args, request.given, request.folder);
    case "put":
      return session.files.put(request.file, request.data);
    case "get":
      return session.files.get(request.file, request.offset);
    case "inspect":
      return session.inspect(request.id, request.url, request.ref, request.submit);
    case "fill":
      return session.fill(request.field, request.secret);
    case "look":
      return look();
  }
}
async function answer(request) {
  clearTimeout(pause);
  try {
    const result = await serve(request);
    if (request.op === "fill") await look().catch(() => void 0);
    say({ id: request.id, result: { Ok: result ?? null } });
  } catch (error) {
    const cause = `The browser failed: ${String(error).slice(0, 2e3)}`;
    const { code, message, hint } = error instanceof Refusal ? error : new Refusal("unavailable", cause);
    say({ id: request.id, result: { Err: { code, message: session.hide(message), hint } } });
  }
  if (request.op !== "look") pause = setTimeout(() => inTurn(look), PAUSE_MS);
}
process.on("unhandledRejection", () => void 0);
createInterface({ input: process.stdin }).on("line", (line) => inTurn(() => answer(JSON.parse(line)))).on("close", () => void session.close().finally(() => process.exit()));
