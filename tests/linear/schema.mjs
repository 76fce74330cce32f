// Linear's schema, derived from the installed SDK, which ships no .graphql file.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSchema } from "graphql";

const at = (...parts) => join(import.meta.dirname, ...parts);
const read = (...parts) => readFileSync(at(...parts), "utf8");
const [SDK, CACHE] = ["node_modules/@linear/sdk", "node_modules/.cache/linear"];

const { version } = JSON.parse(read(SDK, "package.json"));
const converter = createHash("sha256").update(read("convert.mjs")).digest("hex").slice(0, 16);
const cached = at(CACHE, `${version}-${converter}.graphql`);

if (!existsSync(cached)) {
  // Loading TypeScript takes longer than all the rest of a start.
  const { convert } = await import("./convert.mjs");
  const declarations = readdirSync(at(SDK, "dist")).find((name) => /^index-.+\.d\.mts$/.test(name));
  // Servers start in parallel, and none may read half a file.
  const draft = `${cached}.${randomUUID()}`;
  mkdirSync(at(CACHE), { recursive: true });
  writeFileSync(draft, convert(read(SDK, "dist", declarations)));
  renameSync(draft, cached);
}

export const sdl = readFileSync(cached, "utf8");
// check.mjs validates it, so that each start need not.
export const schema = buildSchema(sdl, { assumeValid: true, noLocation: true });
