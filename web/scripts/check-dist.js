// Fails when the committed dist/ is not what the source builds, or when the first load is over its budget.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";
import { LATER } from "../vite.config.js";
import { VERIFIER } from "./verifier-page.js";

const BUDGET_BYTES = 150_000;
const FOR_INSTALLING = ["icon-512.png", "icon-maskable.png", "apple-touch-icon.png"];
const root = join(import.meta.dirname, "..");

function contents(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => join(file.parentPath, file.name));
  return new Map(paths.map((path) => [relative(folder, path), readFileSync(path)]));
}

async function freshBuild() {
  const outDir = mkdtempSync(join(tmpdir(), "palfrey-dist-"));
  try {
    await build({ root, logLevel: "warn", build: { outDir, emptyOutDir: true } });
    return contents(outDir);
  } finally {
    rmSync(outDir, { recursive: true });
  }
}

const fresh = await freshBuild();
const committed = contents(join(root, "dist"));
const names = [...new Set([...fresh.keys(), ...committed.keys()])];
const stale = names.filter((name) => !committed.has(name) || !fresh.get(name)?.equals(committed.get(name)));
if (stale.length > 0) {
  console.error(`web/dist is stale: ${stale.join(", ")}.\nRun \`npm --prefix web run build\` and commit web/dist.`);
  process.exitCode = 1;
}

// A chunk is left out only if the page doesn't name it, the worker doesn't store it and no first script imports it outright.
const scripts = [...fresh].filter(([name]) => name.endsWith(".js") && !name.startsWith(LATER));
const outright = scripts.flatMap(([, code]) => String(code).match(/(from|import)\s*"[^"]+"/g) ?? []);
const named = [fresh.get("index.html"), fresh.get("worker.js"), ...outright].join();
const isLater = (name) => name.startsWith(LATER) && !named.includes(basename(name));
const weigh = (files) => files.reduce((sum, [, content]) => sum + gzipSync(content).length, 0);

// The verifier loads only when someone opens it. All else counts, since the service worker fetches it on the first visit.
const bytes = weigh(
  [...fresh].filter(([name]) => name !== VERIFIER && !FOR_INSTALLING.includes(name) && !isLater(name)),
);
console.log(`On demand: ${(weigh([...fresh].filter(([name]) => isLater(name))) / 1000).toFixed(1)} KB gzipped.`);
console.log(`First load: ${(bytes / 1000).toFixed(1)} KB gzipped, of ${BUDGET_BYTES / 1000} KB.`);
if (bytes > BUDGET_BYTES) {
  console.error("That is over the budget. Drop a dependency, or shrink what was added.");
  process.exitCode = 1;
}
