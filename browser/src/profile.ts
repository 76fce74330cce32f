// A task's profile on disk, and what is known of it from run to run.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Cookie } from "playwright-core";

/** No sign-in needs these. They could carry a planted script, or a page that showed a password, to the next start. */
const PASSING = [
  ...["Service Worker", "Cache", "Code Cache", "Sessions", "Session Storage", "Shared Dictionary"],
  ...["History", "Web Data", "Login Data"].flatMap((name) => [name, `${name}-journal`]),
];
const STORAGE = ["Local Storage", "IndexedDB", "WebStorage", "File System"];
const LOCKS = ["SingletonLock", "SingletonSocket", "SingletonCookie"];

interface Facts {
  /** Null until an agent tampers with the browser. Then the origins whose storage has been emptied since. */
  cleansed: string[] | null;
  /** Sites that may have a secret in their cookies or storage, or may show it. The next start signs out of them. */
  holding: string[];
  /** Chromium would forget these when it closes, and with them most sign-ins. */
  sessionCookies: Cookie[];
}

export class Profile {
  readonly data: string;
  private readonly file: string;

  constructor(folder: string) {
    this.data = join(folder, "chromium");
    this.file = join(folder, "facts.json");
  }

  get facts(): Facts {
    if (!existsSync(this.file)) return { cleansed: null, holding: [], sessionCookies: [] };
    return JSON.parse(readFileSync(this.file, "utf8")) as Facts;
  }

  /** It is on the disk before whatever it warns of happens. */
  note(change: Partial<Facts>): void {
    writeFileSync(`${this.file}.new`, JSON.stringify({ ...this.facts, ...change }), { mode: 0o600, flush: true });
    renameSync(`${this.file}.new`, this.file);
  }

  isClean(origin: string): boolean {
    return this.facts.cleansed?.includes(origin) ?? true;
  }

  /** The supervisor holds the profile's lock, so any of Chromium's own is stale. */
  prepare(): void {
    mkdirSync(join(this.data, "Default"), { recursive: true, mode: 0o700 });
    this.remove([...LOCKS, ...PASSING.map((name) => join("Default", name))]);
    // Chromium would offer what was typed on one site to a field of that name on any other.
    const preferences = {
      autofill: { profile_enabled: false, credit_card_enabled: false },
      credentials_enable_service: false,
    };
    writeFileSync(join(this.data, "Default", "Preferences"), JSON.stringify(preferences));
  }

  /** Of every site, apart from cookies. */
  emptyStorage(): void {
    this.remove(STORAGE.map((name) => join("Default", name)));
    this.note({ cleansed: null });
  }

  erase(): void {
    this.remove(["."]);
    rmSync(this.file, { force: true });
  }

  private remove(paths: string[]): void {
    for (const path of paths) rmSync(join(this.data, path), { recursive: true, force: true, maxRetries: 5 });
  }
}
