// A real daemon in a scratch home, which can find no agent CLI and no setting of this machine.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";

export const BINARY = resolve(process.env.PALFREY_BIN ?? join(import.meta.dirname, "../../../../target/debug/palfrey"));

export const PINNED = join(import.meta.dirname, "../../../../tests/agents/node_modules");

const CATALOGUE = ["builtin", "others"]
  .map((name) => readFileSync(join(import.meta.dirname, `../../../../crates/agents/src/${name}.toml`), "utf8"))
  .flatMap((toml) => toml.match(/(?<=^\[)[\w-]+(?=\])/gm))
  .filter((key) => key !== "demo");

/** An agent that runs the last line of each message as a shell command, so that a test scripts it in place. */
export const SHELL_AGENT = `[shell]
label = "Shell"
command = ["sh", "-c", 'eval "$(tail -n 1)"']
instructions = false
`;

/** For that agent: stops until the test makes this file in the run's folder. */
export const gate = (name) => `until [ -e ${name} ]; do sleep 0.05; done`;

export const tool = (name, input) => `palfrey tool ${name} '${JSON.stringify(input)}'`;

/** A one-time date for a schedule. */
export const inSeconds = (seconds) => new Date(Math.ceil(Date.now() / 1000 + seconds) * 1000).toISOString();

export async function until(what, check) {
  const deadline = Date.now() + 60_000;
  for (;;) {
    const found = await check();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await delay(25);
  }
}

export class Host {
  root = realpathSync(mkdtempSync(join(tmpdir(), "palfrey-")));
  home = join(this.root, "home");
  env = {
    HOME: this.home,
    PALFREY_HOME: join(this.home, "palfrey"),
    PATH: `${this.root}/bin:/usr/bin:/bin`,
    // Keeping the machine awake must not reach its real bus.
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${this.root}/no-bus`,
  };
  port = 0;

  /** `enter` is a command that runs another in a network of its own. */
  constructor(enter = []) {
    this.command = [...enter, BINARY];
    this.enter = enter;
    if (!existsSync(BINARY)) throw new Error(`${BINARY} is missing. Run \`cargo build -p palfrey\`.`);
    mkdirSync(join(this.root, "bin"));
    symlinkSync(process.execPath, join(this.root, "bin/node"));
    this.setAgents(SHELL_AGENT);
  }

  configure(name, text) {
    write(join(this.env.PALFREY_HOME, "config", name), text);
  }

  /** A real CLI that `toml` doesn't name is pointed at nothing, in case this machine has one in /usr/bin. */
  setAgents(toml) {
    const others = CATALOGUE.filter((key) => !toml.includes(`[${key}]`));
    this.configure("agents.toml", others.map((key) => `[${key}]\nbin = "/nonexistent/${key}"\n`).join("") + toml);
  }

  /** Makes one for loopback and this address, and trusts it from the next start. */
  certificate(address = "127.0.0.1") {
    const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(this.root, name));
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test".split(" ");
    const names = ["-addext", `subjectAltName=IP:127.0.0.1,IP:${address}`, "-addext", "basicConstraints=CA:FALSE"];
    execFileSync("openssl", [...request, ...names, "-out", cert, "-keyout", key], { stdio: "pipe" });
    this.env.SSL_CERT_FILE = cert;
    return { cert, key };
  }

  async messages(run) {
    const { items } = await this.call("taskrun.events", { run_id: run.id });
    return items.filter((entry) => entry.type === "message").map((entry) => entry.body.text);
  }

  /** Starts the daemon, on the same port as before if it has run already. */
  async start() {
    const [program, ...args] = [...this.command, "serve", "--port", String(this.port)];
    const daemon = spawn(program, args, { env: this.env, cwd: this.home, stdio: ["ignore", "pipe", "pipe"] });
    this.daemon = daemon;
    let said = "";
    for (const stream of [daemon.stdout, daemon.stderr]) stream.on("data", (data) => (said += data));
    // Any other command would start a second daemon if this one weren't listening yet.
    [this.url, this.port] = await until("the daemon's address", () => {
      if (daemon.exitCode !== null) throw new Error(`The daemon ended: ${said}`);
      return /http:\/\/localhost:(\d+)(?=\D)/.exec(said);
    });
  }

  async kill() {
    this.daemon.kill("SIGKILL");
    await once(this.daemon, "exit");
  }

  /** Ends a run's supervisor, as a restart of the machine would. Only this daemon's children are looked at. */
  killSupervisor(run) {
    const found = execFileSync("pgrep", ["-P", String(this.daemon.pid), "-f", run.id], { encoding: "utf8" });
    process.kill(Number(found), "SIGKILL");
  }

  cli(...args) {
    return this.cliIn(this.home, ...args);
  }

  async cliIn(cwd, ...args) {
    const [program, ...first] = this.command;
    const running = promisify(execFile)(program, [...first, ...args, "--json"], { env: this.env, cwd });
    // A refusal is on standard output, which the error's message leaves out.
    const { stdout } = await running.catch((error) => {
      throw Object.assign(error, { message: `${error.message}Exit status ${error.code}: ${error.stdout}` });
    });
    return JSON.parse(stdout);
  }

  async link() {
    return (await this.cli("open", "--print")).url;
  }

  /** Calls the host as a second browser of the owner's. */
  async call(method, params = {}) {
    this.token ??= (await this.post("/session", { code: (await this.link()).split("=")[1], label: "Test" })).token;
    return this.post(`/rpc/${method}`, params, { authorization: `Bearer ${this.token}` });
  }

  async post(path, body, headers) {
    const response = await (this.enter.length > 0 ? fetchWithin(this.enter) : fetch)(this.url + path, {
      method: "POST",
      // A kept connection would not survive the restarts.
      headers: { "content-type": "application/json", connection: "close", ...headers },
      body: JSON.stringify(body),
    });
    const answer = await response.json();
    if (!response.ok) throw new Error(`${path}: ${JSON.stringify(answer)}`);
    return answer;
  }

  run(prompt, more = {}) {
    return this.call("task.run_oneoff", { agent: "shell", prompt, ...more });
  }

  task(prompt, more = {}) {
    return this.call("task.create", { agent: "shell", prompt, ...more });
  }

  reaches(run, state) {
    return until(`the state ${state}`, async () => {
      const now = await this.call("taskrun.get", { run_id: run.id });
      if (now.state === "failed" && state !== "failed") throw new Error(now.failure.message);
      return now.state === state && now;
    });
  }

  /** Puts a file in a run's folder, as its agent might have. */
  put(run, name, content = "") {
    write(join(run.dir, name), content);
  }

  async close() {
    if (this.daemon) {
      if (this.daemon.signalCode !== null || this.daemon.exitCode !== null) await this.start();
      // The test may have revoked it.
      this.token = undefined;
      // Or one could start a run after the others were aborted.
      for (const { id } of (await this.call("task.list")).items) await this.call("task.update", { id, enabled: false });
      for (const filter of ["working", "waiting"]) {
        const { items } = await this.call("taskrun.list", { filter });
        await Promise.all(items.map((run) => this.call("taskrun.abort", { run_id: run.id })));
      }
      await Promise.all([once(this.daemon, "exit"), this.cli("stop")]);
    }
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** As much of `fetch` as `post` uses. */
export function fetchWithin([program, ...args]) {
  const script = `fetch(...JSON.parse(process.argv[1])).then(
    async (response) => console.log(JSON.stringify([await response.text(), { status: response.status }])))`;
  return async (...request) => {
    const { stdout } = await promisify(execFile)(program, [
      ...args,
      process.execPath,
      "-e",
      script,
      JSON.stringify(request),
    ]);
    return new Response(...JSON.parse(stdout));
  };
}

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, content);
}
