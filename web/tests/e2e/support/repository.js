// A real git repository in the host's home, and an agent whose two parts in a work item a test scripts.
import { execFileSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { SHELL_AGENT, tool, until, write } from "./host.js";

export const ACCEPT = { verdict: "accept-ready", summary: "Fine." };

// `work init` writes docs/agent, which quotes the check.
const FILES = {
  "docs/notes.md": "# Launch\n\nShip it on Friday.\n",
  "src/cart.js": "export const total = 1;\n",
  "palfrey.toml": `protected = ["deploy/**"]\n[checks]\ntidy = "echo Looking; ! grep -rn TODO docs --exclude-dir=agent"\n`,
};

export class Repository {
  constructor(host, name = "shop") {
    this.host = host;
    this.path = join(host.home, "code", name);
    this.scripts = join(host.home, "scripts");
  }

  /** A null in `files` leaves out one of the usual ones. */
  async create(files = {}) {
    write(join(this.host.home, ".gitconfig"), "[user]\nname = Owner\nemail = owner@example.com\n");
    for (const [name, content] of Object.entries({ ...FILES, ...files })) if (content !== null) this.put(name, content);
    this.git("init", "-b", "main");
    this.commit("Start");
    await this.host.call("project.add", { path: this.path });
    return this;
  }

  /** Makes the shell agent run `builder` and `reviewer`, whatever it is told. */
  cast() {
    const command = ["sh", "-c", `message=$(cat); . ${this.scripts}/\${PALFREY_RUN_ROLE:-builder}`];
    const lines = `command = ${JSON.stringify(command)}\nread = ["${this.scripts}"]`;
    this.builder("true");
    this.reviewer(tool("review", ACCEPT));
    this.host.setAgents(SHELL_AGENT.replace(/^command = .*/m, () => lines));
  }

  builder = (script) => this.script("builder", script);
  reviewer = (script) => this.script("reviewer", script);
  /** For a script: stops until the test calls `pass`. */
  gate = (name) => `until [ -e ${this.scripts}/${name} ]; do sleep 0.05; done`;
  pass = (name) => this.script(name, "");

  // A shell that is reading the old script must not meet the new one part way.
  script(name, text) {
    write(join(this.scripts, "next"), `${text}\n`);
    renameSync(join(this.scripts, "next"), join(this.scripts, name));
  }

  git = (...args) => execFileSync("git", args, { cwd: this.path, env: this.host.env, encoding: "utf8" }).trim();
  put = (name, content) => write(join(this.path, name), content);
  read = (name) => readFileSync(join(this.path, name), "utf8");

  commit(message) {
    this.git("add", "-A");
    this.git("commit", "-m", message);
  }

  async add(title, spec = {}) {
    const { project, id } = await this.host.call("work.add", { project: this.path, spec: { title, ...spec } });
    return { project, id };
  }

  /** Adds an item, and has `script` build it until it reaches `state`. */
  async build(title, script, spec, state = "human-decision-required") {
    const name = await this.add(title, spec);
    this.builder(script);
    await this.host.call("work.run", { ...name, agent: "shell" });
    await this.reaches(name, state);
    return name;
  }

  /** Waits for its runs to end too, since an item passes through some states on its way back to the builder. */
  reaches(name, state) {
    return until(`the item's state ${state}`, async () => {
      const { items } = await this.host.call("taskrun.list", { work_id: name.id, filter: "working" });
      const item = await this.host.call("work.get", name);
      return items.length === 0 && item.state === state && item;
    });
  }
}
