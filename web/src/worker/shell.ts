// Keeps one whole build of the app for when its server is out of reach. Nothing from a host is ever cached.

/** From the build. */
declare const SHELL: { version: string; entry: string; files: string[] };

const PREFIX = "shell-";
const NAME = PREFIX + SHELL.version;
const PATIENCE_MS = 3000;

/** All or nothing: if it fails, the worker before this one stays, with its own build. */
export async function storeShell(): Promise<void> {
  const page = await fetch("/", { cache: "no-cache" });
  if (!(await page.clone().text()).includes(SHELL.entry)) throw new Error("The server has another build by now.");
  const cache = await caches.open(NAME);
  await cache.addAll(SHELL.files);
  await cache.put("/", page);
}

/** The last whole one stays, for a page of that build which is still open and has yet to load a part. */
export async function dropOldShells(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== NAME);
  // The page is stored last, so an install that failed has left none.
  const pages = await Promise.all(older.map((cacheName) => caches.match("/", { cacheName, ignoreVary: true })));
  const kept = older.findLast((_, index) => pages[index]);
  await Promise.all(older.filter((name) => name !== kept).map((name) => caches.delete(name)));
}

export function fromShell(request: Request): Promise<Response> | null {
  const { origin, pathname } = new URL(request.url);
  if (request.method !== "GET" || origin !== location.origin) return null;
  if (pathname === "/") return newest(request, pathname);
  // These are named by their content, so any build's copy is right.
  if (pathname.startsWith("/assets/")) {
    return caches.match(pathname, { ignoreVary: true }).then((kept) => kept ?? fetchAndKeep(request));
  }
  return SHELL.files.includes(pathname) ? newest(request, pathname) : null;
}

/** A part that few need is stored once it has been asked for. */
async function fetchAndKeep(request: Request): Promise<Response> {
  const response = await fetch(request);
  // A static host may answer a missing file with the page.
  if (response.ok && response.headers.get("content-type")?.includes("javascript")) {
    const copy = response.clone();
    await Promise.allSettled([caches.open(NAME).then((cache) => cache.put(request, copy))]);
  }
  return response;
}

/** The server's copy if it comes soon, so that an update shows at the first load. */
async function newest(request: Request, path: string): Promise<Response> {
  const kept = await caches.match(path, { cacheName: NAME, ignoreVary: true });
  if (!kept) return fetch(request);
  const late = new Promise<null>((resolve) => setTimeout(resolve, PATIENCE_MS, null));
  const fresh = await Promise.race([fetch(request).catch(() => null), late]);
  // A tunnel answers 502 for a host that is off. A redirect may lead to its sign-in.
  return fresh && (fresh.ok || fresh.type === "opaqueredirect") ? fresh : kept;
}
