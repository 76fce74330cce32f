// The site that agents sign in to, and a host that has the pinned playwright-cli as its browser.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PINNED, write } from "./host.js";

/** However it is escaped, it has `CORE` in it. */
export const CORE = "Tr0ub4dor";
export const PASSWORD = ` ü "${CORE}&3' \\x`;

/** For the shell agent: `b` is the browser, and `fill URL WORDS` calls `fill-password` on the field with those words. */
const PRELUDE = String.raw`b() { playwright-cli "$@" > /dev/null; }
ref() { playwright-cli --raw snapshot | grep -m1 "textbox \"$1" | sed 's/.*\[ref=\([a-z0-9]*\)\].*/\1/'; }
fill() { palfrey tool fill-password "{\"url\":\"$1\",\"username\":\"ann\",\"ref\":\"$(ref "$2")\"}" > /dev/null 2>&1; }`;

export class Site {
  constructor(host) {
    this.host = host;
    const tools = join(host.env.PALFREY_HOME, "state/tools/playwright");
    write(join(tools, "current"), "pinned");
    mkdirSync(join(tools, "pinned"));
    symlinkSync(PINNED, join(tools, "pinned/node_modules"));
  }

  async start() {
    const password = join(this.host.root, "site-password");
    write(password, PASSWORD);
    const script = join(PINNED, "../../browser/site.mjs");
    this.process = spawn(process.execPath, [script, password], { env: {}, stdio: ["ignore", "pipe", "inherit"] });
    [this.port] = await once(createInterface(this.process.stdout), "line");
    return this;
  }

  at = (name) => `http://${name}.localhost:${this.port}`;

  /** A prompt for the shell agent, of these commands. */
  errand = (...commands) => [...PRELUDE.split("\n"), ...commands, "true"].join("; ");

  /** Each request, as its host's name, its path and the values that it sent. */
  heard = async () => (await fetch(`http://127.0.0.1:${this.port}/heard`)).json();

  async close() {
    this.process.kill();
    await once(this.process, "exit");
  }
}
