// Builds the browser verifier as one file that needs nothing else, so that it works offline and from a disk.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";

export const VERIFIER = "verify.html";

const root = join(import.meta.dirname, "..");
const base64 = (path) => readFileSync(join(root, path), "base64");
const hashOf = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

export async function verifierPage(target) {
  const icon = `data:image/svg+xml;base64,${base64("public/icon.svg")}`;
  const [{ output }] = await build({
    root,
    configFile: false,
    logLevel: "warn",
    define: { WASM: JSON.stringify(base64("src/generated/verifier.wasm")), ICON: JSON.stringify(icon) },
    build: { target, write: false, lib: { entry: "src/verifier/main.tsx", formats: ["iife"], name: "verifier" } },
  });
  const script = output[0].code;
  const style = output.find(({ fileName }) => fileName.endsWith(".css")).source;
  if (/<\/(script|style)|<!--/i.test(script + style)) throw new Error("The verifier's code would end its own element.");
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)} 'wasm-unsafe-eval'`,
    `style-src ${hashOf(style)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Verify a proof · Palfrey</title>
<link rel="icon" href="${icon}" type="image/svg+xml">
<style>${style}</style>
<script type="module">${script}</script>
</head>
<body>
<noscript>The verifier needs JavaScript. The command palfrey proof verify does the same in a terminal.</noscript>
</body>
</html>
`;
}
