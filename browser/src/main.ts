// The browser's driver. It takes the supervisor's requests as lines of JSON, one at a time, and ends when they do.
import { createInterface } from "node:readline";
import { Launcher } from "./chromium";
import { Profile } from "./profile";
import { Refusal } from "./refusal";
import { Session } from "./session";

/** The owner's picture is taken once the agent has paused for this long. */
const PAUSE_MS = 400;
const PICTURE_CHARS = 1 << 20;

type Request = { id: number } & (
  | { op: "run"; args: string[]; given: string[]; folder: string }
  | { op: "put"; file: string; data: string }
  | { op: "get"; file: string; offset: number }
  | { op: "inspect"; url: string; ref: string; submit: string | null }
  | { op: "fill"; field: number; secret: string }
  | { op: "look" }
);

const [script = "", program, folder = "", note = ""] = process.argv.slice(2);
const session = new Session(new Launcher(script, program || undefined), new Profile(folder), note);
const say = (message: object) => process.stdout.write(`${JSON.stringify(message, wellFormed)}\n`);
let [turn, shown] = [Promise.resolve(), ""];
let pause: NodeJS.Timeout | undefined;

/** Half of a surrogate pair, which a page can make, is no JSON to the supervisor. */
function wellFormed(_: string, value: unknown): unknown {
  return typeof value === "string" ? Buffer.from(value).toString() : value;
}

function inTurn(step: () => Promise<void>): void {
  turn = turn.then(step).catch(() => undefined);
}

async function look(): Promise<void> {
  const page = await session.look();
  if (!page || page.jpeg.length > PICTURE_CHARS || page.url + page.jpeg === shown) return;
  shown = page.url + page.jpeg;
  say({ page });
}

async function serve(request: Request): Promise<unknown> {
  switch (request.op) {
    case "run":
      return session.run(request.args, request.given, request.folder);
    case "put":
      return session.files.put(request.file, request.data);
    case "get":
      return session.files.get(request.file, request.offset);
    case "inspect":
      return session.inspect(request.id, request.url, request.ref, request.submit);
    case "fill":
      return session.fill(request.field, request.secret);
    case "look":
      return look();
  }
}

async function answer(request: Request): Promise<void> {
  clearTimeout(pause);
  try {
    const result = await serve(request);
    // The run may end at once, and how a sign-in went is what its owner wants to see.
    if (request.op === "fill") await look().catch(() => undefined);
    say({ id: request.id, result: { Ok: result ?? null } });
  } catch (error) {
    const cause = `The browser failed: ${String(error).slice(0, 2000)}`;
    const { code, message, hint } = error instanceof Refusal ? error : new Refusal("unavailable", cause);
    say({ id: request.id, result: { Err: { code, message: session.hide(message), hint } } });
  }
  if (request.op !== "look") pause = setTimeout(() => inTurn(look), PAUSE_MS);
}

// Playwright's own, such as for a page that closed under it. Their words may be a page's, so they go nowhere.
process.on("unhandledRejection", () => undefined);
createInterface({ input: process.stdin })
  .on("line", (line) => inTurn(() => answer(JSON.parse(line) as Request)))
  .on("close", () => void session.close().finally(() => process.exit()));
