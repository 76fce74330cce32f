// Which of playwright-cli's commands an agent has, and when. One that is not listed here is refused.
import { Refusal } from "./refusal";

/**
 * - `acts`: does what a person at the page could.
 * - `leaves`: likewise, and has nothing to do with the page that is showing.
 * - `probes`: reads what the page doesn't show.
 * - `tampers`: can leave something in a page that a password would later meet.
 */
export type Nature = "acts" | "leaves" | "probes" | "tampers";

interface Rule {
  nature: Nature;
  /** Its arguments: `target` names an element, `url` is opened, `in` is read and `out` is written. The last repeats. */
  takes: string[];
  /** Those with an `=` take a value, of the kind that follows it. */
  flags: string[];
}

/** A line for each command: its name, its arguments, and its flags. */
const TABLE: Record<Nature, string> = {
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
    sessionstorage-set text`,
};

const RULES = new Map(
  (Object.entries(TABLE) as [Nature, string][]).flatMap(([nature, lines]) =>
    Array.from(lines.trim().split(/\n\s*/), (line): [string, Rule] => {
      const [name = "", ...words] = line.split(" ");
      const flags = words.filter((word) => word.startsWith("--")).map((word) => word.slice(2));
      return [name, { nature, flags, takes: words.filter((word) => !word.startsWith("--")) }];
    }),
  ),
);

const WHY_NOT: [RegExp, string][] = [
  [/^run-code$/, "It would run outside the page, where passwords are. `eval` runs a script in the page."],
  [/^(tracing|video|recording)-/, "A recording could hold a password. Take screenshots instead."],
  [/^install/, "Palfrey installs the browser, and your instructions say where its skill is."],
];

/** An argument or, with a `flag`, that flag's value. A switch has none. */
export interface Word {
  flag?: string;
  value?: string;
  kind: string;
}

export interface Command {
  name: string;
  nature: Nature;
  words: Word[];
  /** What follows `-s`. */
  session?: string;
}

const isFlag = (word: string) => /^(--.|-[a-z](=|$))/i.test(word);

/** The arguments of a request for help or the version, which needs no browser. */
export function helpFor(args: string[]): string[] | undefined {
  const before = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (before.includes("--version") || before.includes("-v")) return ["--version"];
  const isWanted = args.length === 0 || before.includes("--help") || before.includes("-h");
  return isWanted ? [...args.filter((word) => /^[a-z][a-z-]*$/.test(word)).slice(0, 1), "--help"] : undefined;
}

export function parse(args: string[]): Command {
  const [rest, words, bare] = [[...args], [] as Word[], [] as string[]];
  let session: string | undefined;
  const rule = () => RULES.get(bare[0] ?? "") ?? refuse(bare[0]);
  for (let word; (word = rest.shift()) !== undefined;) {
    const [, flag = "", value] = /^--?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (word === "--") bare.push(...rest.splice(0));
    else if (!isFlag(word)) bare.push(word);
    else if (flag === "s" || flag === "session") session = value ?? rest.shift();
    else if (flag === "raw" || flag === "json" || rule().flags.includes(flag)) words.push({ flag, kind: "switch" });
    else {
      const known = rule().flags.find((known) => known.startsWith(`${flag}=`));
      if (!known) throw new Refusal("invalid", `\`${bare[0] ?? ""}\` has no ${word} here.`, flagsOf(rule()));
      words.push({ flag, value: value ?? rest.shift() ?? "", kind: known.slice(flag.length + 1) });
    }
  }
  const { nature, takes } = rule();
  for (const [at, value] of bare.slice(1).entries()) {
    const kind = takes[at] ?? takes.at(-1) ?? "text";
    words.push({ kind, value: kind === "url" ? address(value) : value });
  }
  return { name: bare[0] ?? "", nature, words, session };
}

function flagsOf({ flags }: Rule): string {
  return `Its flags are: ${[...flags, "raw", "json"].map((flag) => `--${flag.replace(/=.*/, "")}`).join(", ")}.`;
}

function refuse(name?: string): never {
  if (!name) throw new Refusal("invalid", "Name a command first.", "`playwright-cli --help` lists them.");
  const why = WHY_NOT.find(([names]) => names.test(name))?.[1] ?? `It has: ${[...RULES.keys()].join(", ")}.`;
  throw new Refusal("forbidden", `Palfrey's browser has no \`${name}\`.`, why);
}

function address(typed: string): string {
  const lacksScheme = !/^[a-z][a-z0-9+.-]*:(?!\d+(\/|$))/i.test(typed.trim());
  const scheme = /^(localhost|127\.|\[::1\]|[^/]*\.localhost\b)/i.test(typed.trim()) ? "http://" : "https://";
  const whole = lacksScheme ? scheme + typed.trim() : typed;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (url && (["http:", "https:", "data:"].includes(url.protocol) || url.href === "about:blank")) return url.href;
  const hint = "To see a file of yours, serve its folder: python3 -m http.server --bind 127.0.0.1";
  throw new Refusal("forbidden", "The browser opens only http, https and data addresses, and about:blank.", hint);
}

/** Spelled anew, so that playwright-cli reads it just as it was judged. */
export function spell({ name, words }: Pick<Command, "name" | "words">): string[] {
  const flags = words.flatMap(({ flag, value }) =>
    flag ? [`--${flag}${value === undefined ? "" : `=${value}`}`] : [],
  );
  return [name, ...flags, "--", ...words.flatMap(({ flag, value }) => (flag ? [] : [value ?? ""]))];
}

export const isRef = (target: string) => /^(f\d+)?e\d+$/.test(target);

/** Refuses what could get at a password that the browser still holds. */
export function checkGuarded({ name, nature, words }: Command, wayOut: string): void {
  const refuse = (what: string) => {
    throw new Refusal("forbidden", `A password was filled in this browser, and ${what} could reveal it.`, wayOut);
  };
  if (nature === "probes" || nature === "tampers") refuse(`\`${name}\``);
  if (words.some(({ kind, value }) => kind === "target" && !isRef(value ?? ""))) {
    refuse("a selector, in place of a snapshot's ref,");
  }
}
