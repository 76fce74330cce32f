// Files on their way to and from the run. Its own `playwright-cli` reads and writes them, with no more rights than it has.
import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, join } from "node:path";
import { WORK } from "./cli";
import type { Word } from "./commands";
import { Refusal } from "./refusal";
import { hideAll } from "./secret";
import type { Secret } from "./secret";

/** Where playwright-cli puts the files that it names itself. */
const OWN = ".playwright-cli";
const FILE_BYTES = 100 << 20;
const PIECE_BYTES = 192 << 10;
/** How many files can wait, each way. A page reads an upload only when it sends its form, so those stay. */
const KEPT = 32;

export interface Made {
  id: string;
  /** One of the command's own arguments, or else a name in the run's folder for such files. */
  path: string;
  isNamed: boolean;
}

export class Files {
  private readonly uploads: string[] = [];
  private readonly leaving = new Map<string, Buffer>();

  put(id: string, data: string): void {
    const folder = this.upload(id);
    if (!this.uploads.includes(id)) this.uploads.push(id);
    for (const old of this.uploads.splice(0, this.uploads.length - KEPT))
      rmSync(this.upload(old), { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    appendFileSync(join(folder, ".part"), Buffer.from(data, "base64"));
    if (statSync(join(folder, ".part")).size <= FILE_BYTES) return;
    rmSync(folder, { recursive: true });
    throw new Refusal("too-large", "A file for the browser can be at most 100 MiB.");
  }

  get(id: string, offset: number): { data: string; more: boolean } {
    const bytes = this.leaving.get(id);
    if (!bytes) throw new Refusal("not-found", "That file has gone.");
    const more = offset + PIECE_BYTES < bytes.length;
    if (!more) this.leaving.delete(id);
    return { data: bytes.subarray(offset, offset + PIECE_BYTES).toString("base64"), more };
  }

  /** The words, with each of the run's paths changed for one here. */
  localise(words: Word[], given: string[]): Word[] {
    const ids = [...given];
    return words.map((word) => {
      const name = basename(word.value ?? "").replace(/^\.*$/, "file");
      if (word.kind === "out") return { ...word, value: `named/${randomUUID()}/${name}` };
      if (word.kind !== "in") return word;
      const folder = this.upload(ids.shift() ?? "");
      renameSync(join(folder, ".part"), join(folder, name));
      return { ...word, value: join(folder, name) };
    });
  }

  /** Takes up the files that a command wrote, and gives its text the paths that they will have. */
  collect(text: string, words: Word[], local: Word[], folder: string, secrets: Secret[]): [string, Made[]] {
    const files: Made[] = [];
    const take = (here: string, path: string, isNamed: boolean) => {
      const bytes = statSync(here).size <= FILE_BYTES ? clean(readFileSync(here), path, secrets) : undefined;
      const id = randomUUID();
      if (bytes) files.push({ id, path, isNamed });
      if (bytes) this.leaving.set(id, bytes);
      else text += `\n${path} was not saved: it is over 100 MiB, or it has a password in it.\n`;
      // The console's log goes on growing.
      if (!here.endsWith(".log")) rmSync(here);
    };
    for (const [at, { kind, value: here = "" }] of local.entries()) {
      const path = words[at]?.value ?? "";
      if (kind === "in" || kind === "out") text = text.replaceAll(here, () => path);
      if (kind === "out" && existsSync(join(WORK, here))) take(join(WORK, here), path, true);
    }
    for (const name of existsSync(join(WORK, OWN)) ? readdirSync(join(WORK, OWN)) : []) {
      if (!text.includes(join(OWN, name))) continue;
      const shown = hideAll(secrets, name);
      text = text.replaceAll(join(OWN, name), () => join(folder, shown));
      take(join(WORK, OWN, name), shown, false);
    }
    for (const id of [...this.leaving.keys()].slice(0, -KEPT)) this.leaving.delete(id);
    return [text, files];
  }

  /** All that playwright-cli has written, or only its logs. None of that may reach the run any more. */
  discard(ending = ""): void {
    if (!ending) rmSync(join(WORK, "named"), { recursive: true, force: true });
    for (const name of existsSync(join(WORK, OWN)) ? readdirSync(join(WORK, OWN)) : []) {
      if (name.endsWith(ending)) rmSync(join(WORK, OWN, name), { recursive: true, force: true });
    }
  }

  private upload(id: string): string {
    if (!/^[0-9a-f]{32}$/.test(id)) throw new Refusal("invalid", "That is not a file's id.");
    return join(WORK, "given", id);
  }
}

/** A snapshot's text is mended. Any other file would be spoilt by that. */
function clean(bytes: Buffer, path: string, secrets: Secret[]): Buffer | undefined {
  if (!secrets.some((secret) => secret.isAmong(bytes))) return bytes;
  return /\.(ya?ml|log)$/.test(path) ? Buffer.from(hideAll(secrets, bytes.toString())) : undefined;
}
