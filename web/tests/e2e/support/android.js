// Stands in for the Android app's Java: it serves dist/ at the app's origin, holds the keys, and carries frames to a real host.
import { join } from "node:path";
import { dialSealed } from "../../../src/connection/sealed.ts";
import { sign } from "../../../src/pairing/keys.ts";
import { pair } from "../../../src/pairing/pair.ts";

const ORIGIN = "https://app.palfrey.invalid";
const DIST = join(import.meta.dirname, "../../../dist");

export class Android {
  pairings = new Map();
  lines = new Map();
  switches = new Set();
  granted = new Set(["location"]);
  /** It says that it is on the local network, whichever way it goes. */
  isNearby = false;
  guided = [];
  saved = [];
  /** Every frame that the page has sent. */
  sent = [];
  told = Promise.resolve();

  async start(app) {
    const page = (this.page = app.page);
    app.origins.push(ORIGIN);
    page.on("websocket", (socket) => app.faults.push(`A socket to ${socket.url()}`));
    await page.route(`${ORIGIN}/**`, (route) => {
      const { pathname } = new URL(route.request().url());
      return route.fulfill({ path: join(DIST, pathname === "/" ? "index.html" : pathname) });
    });
    await page.exposeFunction("toJava", (text) => void this.hear(JSON.parse(text)));
    await page.addInitScript(() =>
      addEventListener("load", () => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = ({ data }) => window.toJava(data);
        window.fromJava = (text) => port1.postMessage(text);
        dispatchEvent(new MessageEvent("message", { data: "palfrey-bridge", ports: [port2] }));
      }),
    );
    await page.goto(ORIGIN);
    return this;
  }

  /** In order, and lost if the page has gone. */
  tell(message) {
    const post = () => this.page.evaluate((text) => window.fromJava(text), JSON.stringify(message));
    return (this.told = this.told.then(post).catch(() => null));
  }

  async hear({ id, call, ...given }) {
    try {
      await this.tell({ id, result: (await this.calls[call](given)) ?? null });
    } catch ({ code, message, hint }) {
      await this.tell({ id, error: { code, message, hint } });
    }
  }

  describe = ({ host, name, client, address, ticket }) => ({
    host,
    name,
    client,
    address,
    way: ticket && !this.isNearby ? "relay" : "lan",
  });

  calls = {
    hosts: () => [...this.pairings.values()].map(this.describe),
    pair: async ({ address, code, label }) => {
      const pairing = await pair({ address, code }, label);
      this.pairings.set(pairing.host, pairing);
      return this.describe(pairing);
    },
    forget: ({ host }) => void this.pairings.delete(host),
    sign: ({ host, text }) => sign(this.pairings.get(host).keys, text),
    dial: ({ host, line }) => {
      const events = {
        frame: (text) => this.tell({ event: "frame", line, text }),
        heard: () => this.tell({ event: "heard", line }),
        lost: (trouble) => this.tell({ event: "lost", line, trouble }),
        asked: () => {},
      };
      this.lines.set(line, dialSealed(this.pairings.get(host))(events));
    },
    send: ({ line, text }) => {
      this.sent.push(JSON.parse(text));
      this.lines.get(line).send(text);
    },
    close: ({ line }) => {
      this.lines.get(line)?.close();
      this.lines.delete(line);
    },
    lending: () => ({
      capabilities: ["location", "sms-send", "notifications"].map((capability) => ({
        capability,
        on: this.switches.has(capability),
        granted: this.granted.has(capability),
      })),
      steps: ["notifications", "battery", "restricted-settings"].map((step) => ({
        step,
        done: this.guided.includes(step),
      })),
    }),
    lend: ({ capability, on }) => {
      this.switches[on ? "add" : "delete"](capability);
      return this.calls.lending();
    },
    guide: ({ step }) => void this.guided.push(step),
    apps: () => [{ package: "org.example.chat", name: "Chat" }],
    save: (file) => void this.saved.push(file),
  };

  close() {
    for (const line of this.lines.keys()) this.calls.close({ line });
  }
}
