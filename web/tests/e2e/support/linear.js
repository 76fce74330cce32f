// The stand-in for Linear, with a host connected to it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { BINARY } from "./host.js";

const SERVER = join(import.meta.dirname, "../../../../tests/linear/server.mjs");

export const KEY = "lin_api_TESTKEY0123456789";

export class Linear {
  async start() {
    this.server = spawn(process.execPath, [SERVER, "--with-stdin"], { stdio: ["pipe", "pipe", "inherit"] });
    const ended = once(this.server, "exit").then(() => [null]);
    const [port] = await Promise.race([once(this.server.stdout, "data"), ended]);
    if (port === null) throw new Error("The stand-in for Linear ended. Run `npm ci` in tests/linear.");
    this.origin = `http://127.0.0.1:${String(port).trim()}`;
    this.url = `${this.origin}/graphql`;
    return this;
  }

  /** Only this sets the address. A host that was disconnected would send a key from the app to Linear itself. */
  connect(host) {
    const options = { env: host.env, cwd: host.home, input: KEY };
    execFileSync(BINARY, ["linear", "connect", "--url", this.url, "--json"], options);
  }

  async control(route, body) {
    const request = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(`${this.origin}/control/${route}`, request);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }

  /** With an `identifier`, it edits that one. */
  issue = (fields) => this.control("issue", fields);
  state = () => this.control("state");

  /** The body of each request that would change something. */
  async writes() {
    return (await this.state()).requests.filter(({ mutation }) => mutation).map(({ body }) => body);
  }

  async tell(host, identifier, secret) {
    const { body, signature } = await this.control("webhook", { identifier, secret });
    const headers = { "content-type": "application/json", "linear-signature": signature, connection: "close" };
    const response = await fetch(`${host.url}/hook/linear`, { method: "POST", headers, body });
    if (!response.ok) throw new Error(await response.text());
  }

  async close() {
    this.server.stdin.end();
    await once(this.server, "exit");
  }
}
