// Builds the browser's driver into the one file that the binary embeds. With --check, fails if that file is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";

const root = join(import.meta.dirname, "../../browser");
const { output } = await build({
  root,
  configFile: false,
  logLevel: "warn",
  build: { ssr: "src/main.ts", write: false, target: "node20" },
});
const code = `// Generated from browser/src by \`npm --prefix web run build\`. Don't edit it.\n${output[0].code}`;
const file = join(root, "generated/driver.mjs");
if (!process.argv.includes("--check")) writeFileSync(file, code);
else if (readFileSync(file, "utf8") !== code) {
  console.error("browser/generated/driver.mjs is stale. Run `npm --prefix web run build` and commit it.");
  process.exitCode = 1;
}
