// Knowing a secret again, in the forms that a site or a snapshot commonly gives it.

export const HIDDEN = "[hidden by Palfrey]";

/** What base64 makes of it, wherever in a longer text it starts. The ends depend on its neighbours. */
function inBase64(bytes: Buffer): string[] {
  return [0, 1, 2].flatMap((lead) => {
    const whole = Buffer.concat([Buffer.alloc(lead), bytes]).toString("base64");
    const core = whole.slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + bytes.length) * 4) / 3));
    return [core, core.replaceAll("+", "-").replaceAll("/", "_"), encodeURIComponent(core)];
  });
}

export class Secret {
  /**
   * Hiding a text wherever it shows lets an agent test its guesses, by the thousand. So one that could be guessed, such as
   * a PIN, is looked for only once, in the page that its sign-in led to.
   */
  readonly isGuessable: boolean;
  private readonly forms: string[];
  private readonly pattern: RegExp;

  constructor(text: string) {
    this.isGuessable = text.length < 8 || /^\d{0,12}$/.test(text);
    const quoted = [JSON.stringify(text).slice(1, -1), text.replaceAll("'", "''"), text.replace(/\s+/g, " ").trim()];
    const inUrl = [encodeURIComponent(text), encodeURI(text), new URLSearchParams({ "": text }).toString().slice(1)];
    const twice = quoted.map((form) => JSON.stringify(form).slice(1, -1));
    // A page's `btoa` takes Latin-1, or else text that has been escaped first.
    const encoded = [Buffer.from(text, "latin1"), ...[text, ...quoted, ...inUrl].map((form) => Buffer.from(form))];
    const all = [text, ...quoted, ...twice, ...inUrl, ...(this.isGuessable ? [] : encoded.flatMap(inBase64))];
    this.forms = [...new Set(all)].filter(Boolean).sort((a, b) => b.length - a.length);
    const any = this.forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
    this.pattern = new RegExp(this.isGuessable ? `(?<![\\p{L}\\p{N}])(?:${any})(?![\\p{L}\\p{N}])` : any, "gu");
  }

  isIn(text: string): boolean {
    return text.search(this.pattern) >= 0;
  }

  isAmong(bytes: Buffer): boolean {
    return this.forms.some((form) => bytes.includes(form));
  }

  /** All of a text that has a guessable one goes, so that what is left doesn't tell which guess it was. */
  hide(text: string): string {
    return this.isGuessable && this.isIn(text) ? HIDDEN : text.replace(this.pattern, HIDDEN);
  }
}

export const hideAll = (secrets: Secret[], text: string) => secrets.reduce((left, secret) => secret.hide(left), text);
