// Builds the app into dist/, which the binary embeds.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build, defineConfig } from "vite";
import { VERIFIER, verifierPage } from "./scripts/verifier-page.js";

const target = "es2022";
/** Those of public/ that the page and its notifications show. The browser keeps an installed app's icons itself. */
const SHOWN = ["icon.svg", "icon-192.png", "badge.png"];

/** The worker stores only what every device may need offline. The other chunks are fetched when they are first used. */
export const LATER = "assets/later-";
const chunkFileNames = ({ name }) => `${name === "pake" ? "assets/" : LATER}[name]-[hash].js`;

/** The worker is one classic script that names its build's files, so that any change to them installs a new one. */
const worker = {
  name: "worker",
  enforce: "post",
  async generateBundle(_, bundle) {
    const assets = Object.keys(bundle)
      .filter((name) => name.startsWith("assets/"))
      .sort();
    const hash = createHash("sha256").update(bundle["index.html"].source).update(assets.join());
    for (const name of SHOWN) hash.update(readFileSync(join(import.meta.dirname, "public", name)));
    const shell = {
      version: hash.digest("hex").slice(0, 12),
      entry: assets.find((name) => bundle[name].isEntry),
      files: [...assets.filter((name) => !name.startsWith(LATER)), ...SHOWN].map((name) => `/${name}`),
    };
    const entry = join(import.meta.dirname, "src/worker/main.ts");
    const [{ output }] = await build({
      configFile: false,
      logLevel: "warn",
      define: { SHELL: JSON.stringify(shell) },
      // The same signals, without their ties to Preact.
      resolve: { alias: { "@preact/signals": "@preact/signals-core" } },
      build: { target, write: false, lib: { entry, formats: ["iife"], name: "worker" } },
    });
    this.emitFile({ type: "asset", fileName: "worker.js", source: output[0].code });
  },
};

/** A build of its own, so that the app shares no chunk with it and the worker doesn't store it. */
const verifier = {
  name: "verifier",
  async generateBundle() {
    this.emitFile({ type: "asset", fileName: VERIFIER, source: await verifierPage(target) });
  },
};

export default defineConfig({
  plugins: [worker, verifier],
  build: { target, modulePreload: false, assetsInlineLimit: 0, rollupOptions: { output: { chunkFileNames } } },
});
