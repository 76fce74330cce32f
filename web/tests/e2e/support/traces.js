// Where a secret could be left behind: in the app's storage, and in what crossed a hop.

/** The address and all that the app's origin has stored, as text. */
export async function keptBy({ page }) {
  const state = await page.context().storageState({ indexedDB: true });
  const rest = await page.evaluate(async () => {
    const cached = [];
    for (const name of await caches.keys()) {
      const cache = await caches.open(name);
      for (const request of await cache.keys()) cached.push(request.url, await (await cache.match(request)).text());
    }
    const fields = [...document.querySelectorAll("input, textarea")].map(({ value }) => value);
    return [location.href, history.state, { ...sessionStorage }, cached, fields, document.documentElement.outerHTML];
  });
  return JSON.stringify([state, rest]);
}

/** Collects the WebSocket frames of a page from now on. On the wire a client's are masked, which hides clear text. */
export function framesOf(page) {
  const frames = [];
  page.on("websocket", (socket) => {
    for (const way of ["framesent", "framereceived"])
      socket.on(way, ({ payload }) => frames.push(Buffer.from(payload)));
  });
  return frames;
}

/** A word as it is, and as it shows in base64 at each alignment. */
export function formsOf(word) {
  return [word, ...[0, 1, 2].map((skip) => btoa(word.slice(skip, skip + 6)))];
}
