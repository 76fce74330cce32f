// The local push service, and the last step of a push, which a browser's vendor would take.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { until } from "./host.js";

const SERVICE = join(import.meta.dirname, "../../../../tests/push/service.mjs");

export class PushService {
  requests = [];

  constructor({ cert, key }, enter = []) {
    const [program, ...args] = [...enter, process.execPath, SERVICE, cert, key];
    this.process = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
    createInterface(this.process.stdout).on("line", (line) => this.requests.push(JSON.parse(line)));
  }

  async start() {
    this.about = await until("the push service", () => this.requests.shift());
    return this;
  }

  /** The next request with a notice of this kind. */
  next(kind) {
    return until(`a push of the kind ${kind}`, () => {
      const at = this.requests.findIndex(({ notice }) => notice?.kind === kind);
      return at >= 0 && this.requests.splice(at, 1)[0];
    });
  }

  /** Has this browser subscribe here. `paths` say how the service answers its first subscriptions. */
  async serve(context, paths = []) {
    await context.grantPermissions(["notifications"]);
    await context.addInitScript(standIn, { ...this.about, paths });
    await context.addInitScript(takeTurns);
  }

  async close() {
    this.process.stdin.end();
    await once(this.process, "exit");
  }
}

function standIn({ port, p256dh, auth, paths }) {
  if (!("PushManager" in window)) return;
  const made = () => JSON.parse(localStorage.getItem("subscriptions") ?? "[]");
  const keep = (all) => localStorage.setItem("subscriptions", JSON.stringify(all));
  PushManager.prototype.getSubscription = async () => {
    const { endpoint, key, isOver = true } = made().at(-1) ?? {};
    if (isOver) return null;
    return {
      endpoint,
      expirationTime: null,
      options: { applicationServerKey: new Uint8Array(key).buffer },
      toJSON: () => ({ keys: { p256dh, auth } }),
      unsubscribe: async () => keep(made().map((one) => ({ ...one, isOver: true }))),
    };
  };
  PushManager.prototype.subscribe = async function ({ applicationServerKey }) {
    if (await this.getSubscription()) throw new DOMException("There is one with another key.", "InvalidStateError");
    const endpoint = `https://127.0.0.1:${port}/${paths[made().length] ?? "well"}/${made().length}`;
    keep([...made(), { endpoint, key: [...applicationServerKey], isOver: false }]);
    return this.getSubscription();
  };
}

/** Chromium forgets a notification if it is asked for the list between storing that one and showing it. */
function takeTurns() {
  const registrations = self.ServiceWorkerRegistration?.prototype;
  if (!registrations || self.takesTurns) return;
  self.takesTurns = true;
  for (const name of ["showNotification", "getNotifications"]) {
    const method = registrations[name];
    registrations[name] = function (...args) {
      return navigator.locks.request("tray", () => method.apply(this, args));
    };
  }
}

/** The notifications of the app that this page shows. It goes on working when the page has left the app. */
export class Tray {
  static async of(page) {
    const [tray, context] = [new Tray(), page.context()];
    tray.origin = new URL(page.url()).origin;
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => null));
    tray.worker = await until("the service worker", () => context.serviceWorkers().at(-1));
    await tray.worker.evaluate(takeTurns);
    tray.session = await context.newCDPSession(page);
    tray.session.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => {
      tray.registrationId ??= registrations.find(({ scopeURL }) => scopeURL === `${tray.origin}/`)?.registrationId;
    });
    await tray.session.send("ServiceWorker.enable");
    await until("the worker's registration", () => tray.registrationId);
    return tray;
  }

  /** Resolves with the notification that it leads to. */
  async deliver(data, title) {
    const { origin, registrationId } = this;
    const text = typeof data === "string" ? data : JSON.stringify(data);
    await this.session.send("ServiceWorker.deliverPushMessage", { origin, registrationId, data: text });
    return this.shows(title ?? data.title);
  }

  shown() {
    return this.worker.evaluate(async () =>
      (await self.registration.getNotifications()).map(({ title, body, tag, actions }) => {
        return { title, body, tag, actions: actions.map((action) => action.title) };
      }),
    );
  }

  shows(start) {
    return until(`the notification "${start}"`, async () =>
      (await this.shown()).find(({ title }) => title.startsWith(start)),
    );
  }

  /** Waits for the worker to finish. Only a real tap lets it take the focus, so that refusal is let pass. */
  tap({ tag }, action = "", times = 1) {
    return this.worker.evaluate(
      async ([tag, action, times]) => {
        const [notification] = await self.registration.getNotifications({ tag });
        const work = [];
        while (work.length < times) {
          const event = new self.NotificationEvent("notificationclick", { notification, action });
          event.waitUntil = (promise) => work.push(promise);
          self.dispatchEvent(event);
        }
        await Promise.all(work).catch((error) => error.name === "InvalidAccessError" || Promise.reject(error));
      },
      [tag, action, times],
    );
  }
}
