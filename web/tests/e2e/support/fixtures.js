// What a test can ask for: a daemon, and browsers pointed at it.
import { test as base, expect } from "vitest";
import { startModel } from "../../../../tests/agents/model.mjs";
import { App } from "./app.js";
import { launch, PHONE } from "./browser.js";
import { Hop } from "./hop.js";
import { Host } from "./host.js";
import { Linear } from "./linear.js";
import { PushService } from "./push.js";
import { Relay } from "./relay.js";
import { Repository } from "./repository.js";
import { Site } from "./site.js";

/* eslint no-empty-pattern: "off" -- Vitest reads what a fixture needs from its pattern. */
export const test = base.extend({
  browser: [
    async ({}, use) => {
      const browser = await launch();
      await use(browser);
      await browser.close();
    },
    { scope: "file" },
  ],

  model: async ({}, use) => {
    const model = await startModel();
    await use(model);
    await model.close();
  },

  /** Not yet started, for a test that sets it up first. */
  idleHost: async ({}, use) => {
    const host = new Host();
    await use(host);
    await host.close();
  },

  host: async ({ idleHost }, use) => {
    await idleHost.start();
    await use(idleHost);
  },

  otherHost: async ({}, use) => {
    const host = new Host();
    await use(host);
    await host.close();
  },

  relay: async ({}, use) => {
    const relay = new Relay();
    await relay.start();
    await use(relay);
    await relay.close();
  },

  /** The stretch of network between a phone and the relay. */
  hop: async ({ relay }, use) => {
    const hop = await new Hop(relay.port).start();
    await use(hop);
    await hop.close();
  },

  /** Both hosts trust it, if they start after it. */
  pushes: async ({ idleHost, otherHost }, use) => {
    const service = await new PushService(idleHost.certificate()).start();
    otherHost.env.SSL_CERT_FILE = idleHost.env.SSL_CERT_FILE;
    await use(service);
    await service.close();
  },

  /** A site to sign in to, and the pinned browser for the host's runs. */
  site: async ({ host }, use) => {
    const site = await new Site(host).start();
    await use(site);
    await site.close();
  },

  /** A git project, with the shell agent cast as its builder and reviewer. */
  shop: async ({ host }, use) => {
    const shop = new Repository(host);
    shop.cast();
    await use(await shop.create());
  },

  idleLinear: async ({}, use) => {
    const linear = await new Linear().start();
    await use(linear);
    await linear.close();
  },

  /** The stand-in for Linear, which the host is connected to. */
  linear: async ({ idleLinear, host }, use) => {
    idleLinear.connect(host);
    await use(idleLinear);
  },

  /** Opens a browser with storage of its own, not yet signed in. */
  open: async ({ browser, idleHost }, use) => {
    const apps = [];
    await use(async (device = PHONE) => {
      const context = await browser.newContext({ ...device, reducedMotion: "reduce" });
      apps.push(new App(await context.newPage(), idleHost));
      return apps.at(-1);
    });
    for (const app of apps) await app.page.context().close();
    expect(apps.flatMap((app) => app.faults)).toEqual([]);
  },

  app: async ({ host, open }, use) => {
    const app = await open();
    await app.signIn(host);
    await use(app);
  },
});
