// Proofs that the binary made, in the verifier's page and on an item's screen.
import { copyFileSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { DESKTOP, PHONE } from "./support/browser.js";
import { test } from "./support/fixtures.js";
import { write } from "./support/host.js";
import { exported, palfrey, prove, reportOf, Verifier } from "./support/verifier.js";

const NOTES = "# Launch\n\nShip it on Monday.\n";
const MOVE = `printf '${NOTES.replaceAll("\n", "\\n")}' > docs/notes.md`;

function scratch({ host }, name, content) {
  const path = join(host.root, "given", name);
  write(path, content);
  return path;
}

/** The verdict is this one, and the command line gives the same codes. */
async function agrees(verifier, shop, headline, errors, ...args) {
  const report = await verifier.report();
  expect(report).toMatchObject({ headline, errors });
  expect(report).toEqual(reportOf(shop, ...args));
}

test("a stranger, offline, sees who did what, and one changed byte is named", async ({ shop, open }) => {
  const { signed, keys } = await prove(shop, MOVE);
  const app = await open();
  const requests = [];
  app.page.on("request", (request) => requests.push(request.url()));
  const verifier = await Verifier.fromFile(app);
  await app.text("Nothing leaves this page").waitFor();
  await app.audit();

  await verifier.drop([signed]);
  await agrees(verifier, shop, "Valid, but not accepted", [], signed, "--statement-only");
  await verifier.says("Next, add this file: docs/notes.md").waitFor();
  await app.audit();

  const notes = scratch(shop, "notes.md", NOTES);
  const root = ["--subject-root", shop.path];
  await verifier.drop([notes, keys]);
  await agrees(verifier, shop, "Accepted", [], signed, ...root);
  await verifier.says("Untrusted keys").waitFor();
  await app.text("Matched by name: docs/notes.md.").waitFor();
  await app.text("Not used: keys.").waitFor();
  expect((await verifier.rows("Signatures")).map((row) => row.split(" ")[0])).toEqual(["Untrusted", "Untrusted"]);
  const facts = await app.region("Who did what").locator("dt").allTextContents();
  expect(facts).toEqual(expect.arrayContaining(["Built by", "Checked by", "Reviewed by", "Approved by"]));
  await app.audit();

  await verifier.pick("Choose keys", keys);
  await agrees(verifier, shop, "Accepted", [], signed, ...root, "--trust", keys);
  await verifier.says("Keys that you hold vouch for it.").waitFor();
  expect((await verifier.rows("Signatures")).map((row) => row.split(" ")[0])).toEqual(["Verified", "Verified"]);
  expect((await verifier.rows("Properties")).filter((row) => row.startsWith("Verified"))).toHaveLength(8);
  await app.audit();

  for (const path of [notes, join(shop.path, "docs/notes.md")]) write(path, NOTES.replace("y.", "y?"));
  await verifier.drop([notes]);
  await agrees(verifier, shop, "Not valid", ["SUBJECT_DIGEST_MISMATCH"], signed, ...root, "--trust", keys);
  await verifier.says("docs/notes.md is not the file that the proof is for.").waitFor();
  expect(await verifier.rows("Files")).toEqual(["Changed docs/notes.md"]);
  await app.region("It claims").waitFor();
  await app.audit();

  await verifier.startOver();
  await verifier.drop([scratch(shop, "notes.md", NOTES), signed]);
  await verifier.says("Untrusted keys").waitFor();
  expect(requests.filter((url) => !url.startsWith("data:"))).toEqual([app.page.url()]);
});

test("keys that don't vouch for it, or can't be used, are never passed over", async ({ shop, open, otherHost }) => {
  const { signed, plain, keys } = await prove(shop, MOVE);
  const app = await open(DESKTOP);
  const verifier = await Verifier.fromFile(app);
  await app.audit();
  const root = ["--subject-root", shop.path];
  await verifier.drop([shop.path, plain]);
  await agrees(verifier, shop, "Accepted", [], plain, ...root);
  await verifier.says("It is not signed, so anyone could have made it.").waitFor();
  await app.audit();
  await verifier.drop([keys], app.region("Keys that you trust"));
  await agrees(verifier, shop, "Not valid", ["PROOF_UNSIGNED"], plain, ...root, "--trust", keys);

  const wrong = scratch(shop, "wrong", palfrey({ host: otherHost, path: otherHost.home }, "proof", "keys"));
  await verifier.drop([signed]);
  await verifier.pick("Choose keys", wrong);
  const codes = ["APPROVAL_UNTRUSTED", "SIGNATURE_UNTRUSTED"];
  await agrees(verifier, shop, "Not valid", codes, signed, ...root, "--trust", wrong);
  await app.audit();

  await verifier.pick("Choose keys", scratch(shop, "typo", "hots abc\n"));
  await verifier.verdict("The keys can't be used").waitFor();
  await verifier.says("Line 1 is not host, local or paired").waitFor();
  expect(await app.region("Properties").count()).toBe(0);
  await app.audit();
  await app.button("Remove keys").click();
  await verifier.says("Untrusted keys").waitFor();

  await verifier.drop([signed, keys], app.region("Keys that you trust"));
  await verifier.says("Untrusted keys").waitFor();
});

test("work that waits for approval is valid and not accepted, and its text stays text", async ({ shop, open }) => {
  const title = "<img src=x onerror=alert(1)> \u202egnp.exe";
  const { signed } = await prove(shop, "echo hi > 'docs/<b>.md'", { title, waiting: true });
  const app = await open();
  const verifier = await Verifier.fromFile(app);
  const file = scratch(shop, "docs/<b>.md", "hi\n");
  await verifier.drop([signed, file, scratch(shop, "a\u202eb", "")]);
  await agrees(verifier, shop, "Valid, but not accepted", [], signed, "--subject-root", join(file, "../.."));
  await verifier.says("The work waits for approval.").waitFor();
  expect(await verifier.rows("Properties")).toContain("Not yet A human approved it");
  expect(await verifier.rows("Files")).toEqual(["Matches docs/<b>.md"]);
  await app.text("<img src=x onerror=alert(1)> U+202Egnp.exe").waitFor();
  expect(await app.page.locator("main").textContent()).not.toContain("\u202e");
  expect(await app.page.locator("main b, main img[src=x]").count()).toBe(0);
  await app.audit();
});

test("what is not an untouched proof is refused, in the rules' words", async ({ shop, open }) => {
  const { plain } = await prove(shop, MOVE);
  const app = await open();
  const verifier = await Verifier.fromFile(app);
  const text = readFileSync(plain, "utf8");
  const huge = scratch(shop, "huge.pcaw.json", text);
  truncateSync(huge, 2 ** 33);
  const deep = scratch(shop, "deep.json", `{"a":${"[".repeat(100_000)}`);
  const refused = [
    scratch(shop, "pretty.json", JSON.stringify(JSON.parse(text), null, 2)),
    scratch(shop, "wide.json", Buffer.from(`\ufeff${text}`, "utf16le")),
    scratch(shop, "empty.intoto.jsonl", ""),
    huge,
  ];
  for (const file of refused) {
    await verifier.drop([plain, shop.path]);
    await verifier.verdict("Accepted").waitFor();
    await verifier.drop([file]);
    await agrees(verifier, shop, "Not valid", [expect.any(String)], file);
  }
  await verifier.says("it is larger than 64 MiB").waitFor();
  await app.audit();

  await verifier.startOver();
  await verifier.drop([deep]);
  await verifier.verdict("No proof yet").waitFor();
  await verifier.says(JSON.parse(palfrey(shop, "proof", "verify", deep, "--json")).errors[0].message).waitFor();
  await app.audit();
  await verifier.pick("Choose proof", deep);
  await agrees(verifier, shop, "Not valid", [expect.any(String)], deep);
});

test("a large file shows progress and can be given up, and one past the limit is not read", async ({ shop, open }) => {
  const { signed } = await prove(shop, `${MOVE}; seq 900000 > docs/long.txt`);
  const app = await open();
  const verifier = await Verifier.fromFile(app);
  await verifier.drop([signed, shop.path]);
  await verifier.verdict("Accepted").waitFor();
  const notes = scratch(shop, "notes.md", NOTES);
  truncateSync(notes, 2 ** 33 + 1);
  await verifier.drop([notes]);
  expect((await verifier.report()).errors).toEqual(["SUBJECT_TOO_LARGE"]);

  truncateSync(notes, 2 ** 33);
  const dropping = verifier.drop([notes]);
  await app.text(/Reading notes.md: \d+ MiB of 8 GiB/).waitFor();
  await app.audit();
  await verifier.startOver();
  await dropping;
  await verifier.drop([signed, shop.path]);
  await verifier.verdict("Accepted").waitFor();
});

test("folders, namesakes and a deleted file are each taken for what they are", async ({ shop, open }) => {
  const script = `${MOVE}; echo other > src/notes.md; rm src/cart.js`;
  const { signed } = await prove(shop, script);
  const app = await open(DESKTOP);
  const verifier = await Verifier.fromFile(app);
  const inShop = (path) => join(shop.path, path);
  await verifier.drop([inShop("src/notes.md"), scratch(shop, "cart.js", "")]);
  await verifier.verdict("No proof yet").waitFor();
  await verifier.drop([signed]);
  await verifier.says("Next, add this file: docs/notes.md").waitFor();
  await verifier.drop([scratch(shop, "notes.md", "neither")]);
  const rest = ["Not checked src/cart.js", "Matches src/notes.md"];
  expect(await verifier.rows("Files")).toEqual(["Changed docs/notes.md", ...rest]);
  await app.audit();
  await verifier.drop([inShop("docs")]);
  await verifier.verdict("Accepted").waitFor();
  await app.text("Taken as a folder inside the repository: docs/.").waitFor();

  await verifier.pick("Choose folder", shop.path);
  expect(await verifier.rows("Files")).toEqual([
    "Deleted src/cart.js",
    "Matches docs/notes.md",
    "Matches src/notes.md",
  ]);

  await verifier.startOver();
  shop.put("src/cart.js", "back");
  rmSync(inShop("docs/notes.md"));
  copyFileSync(signed, inShop("work.intoto.jsonl"));
  await verifier.drop([shop.path]);
  await agrees(verifier, shop, "Not valid", ["SUBJECT_MISSING", "DELETED_FILE_PRESENT"], inShop("work.intoto.jsonl"));
});

test("from a static host, which sends no sandbox, a dropped folder opens too", async ({ shop, host, open }) => {
  const { signed } = await prove(shop, `${MOVE}; rm src/cart.js`);
  const app = await open();
  const path = join(import.meta.dirname, "../../dist/verify.html");
  await app.page.route("**/verify.html", (route) => route.fulfill({ path }));
  await app.page.goto(`${host.url}/verify.html`);
  const verifier = new Verifier(app);
  await verifier.drop([signed, shop.path]);
  await agrees(verifier, shop, "Accepted", [], signed, "--subject-root", shop.path);
  expect(await verifier.rows("Files")).toEqual(["Deleted src/cart.js", "Matches docs/notes.md"]);
});

async function download(app, what) {
  const [file] = await Promise.all([app.page.waitForEvent("download"), app.button(`Download the ${what}`).click()]);
  return [file.suggestedFilename(), readFileSync(await file.path(), "latin1")];
}

async function downloadsMatch(app, shop, name) {
  const { signed, plain, keys } = await exported(shop, name);
  const bytes = (path) => readFileSync(path, "latin1");
  expect(await download(app, "signed proof")).toEqual([`${name.id}.intoto.jsonl`, bytes(signed)]);
  expect(await download(app, "plain statement")).toEqual([`${name.id}.pcaw.json`, bytes(plain)]);
  expect(await download(app, "public keys")).toEqual(["palfrey-keys.txt", bytes(keys)]);
  return { signed, keys };
}

test("an item shows its proof and downloads it, and only its link loads the verifier", async ({ shop, open }) => {
  const name = await shop.build("Move the launch", MOVE);
  const app = await open(DESKTOP);
  const loaded = [];
  app.page.context().on("request", (request) => loaded.push(request.url()));
  await app.signIn();
  await app.openItem(name);
  await app.line("added", "Monday").waitFor();
  expect(await app.region("Proof").count()).toBe(0);
  await app.button("Approve").click();
  await app.region("Proof").getByRole("heading", { name: "Accepted" }).waitFor();
  await app.audit();
  await app.unfold("What it shows");
  await app.region("Who did what").getByText("Approved by").waitFor();
  await app.audit();
  await app.page.setViewportSize(PHONE.viewport);
  await app.audit();
  await app.button("Land").click();
  await app.region("Landed on main").waitFor();
  const { signed, keys } = await downloadsMatch(app, shop, name);

  await app.stored();
  const stored = await app.page.evaluate(async () => {
    const cache = await caches.open((await caches.keys())[0]);
    return Promise.all((await cache.keys()).map(async (key) => [key.url, await (await cache.match(key)).text()]));
  });
  expect(stored.map(([url]) => url).join()).toContain("/assets/index-");
  expect([...loaded, ...stored.map(([url]) => url)].filter((url) => /verif|wasm/.test(url))).toEqual([]);
  // How any module starts, in Base64.
  expect(stored.filter(([, text]) => /AGFzbQ|WebAssembly/.test(text)).map(([url]) => url)).toEqual([]);

  await app.page.goto(await app.link("the verifier").evaluate((link) => link.href));
  expect(await app.page.evaluate(() => self.origin)).toBe("null");
  const verifier = new Verifier(app);
  await verifier.drop([signed, join(shop.path, "docs/notes.md")]);
  await verifier.verdict("Accepted").waitFor();
  await verifier.startOver();
  await verifier.drop([shop.path]);
  await app.alert("Choose folder").waitFor();
  await app.audit();
  await verifier.pick("Choose folder", shop.path);
  await verifier.pick("Choose proof", signed);
  await verifier.pick("Choose keys", keys);
  await agrees(verifier, shop, "Accepted", [], signed, "--subject-root", shop.path, "--trust", keys);
});

test("a paired phone downloads a proof of several chunks, with its own approval", async ({
  shop,
  host,
  relay,
  open,
}) => {
  const name = await shop.build("Add pages", `for n in $(seq 600); do echo $n > docs/$n-${"x".repeat(90)}; done`);
  await relay.enrol(host);
  const app = await open();
  await app.pair(host, relay.url);
  await app.region("Needs you").getByText("Add pages").click();
  await app.line("added", "1").waitFor();
  await app.button("Approve").click();
  await app.button("Approve all of it").click();
  await app.region("Proof").getByRole("heading", { name: "Accepted" }).waitFor();
  expect((await host.call("work.proof_file", { ...name, signed: true })).next).not.toBe(null);
  await downloadsMatch(app, shop, name);
  await app.unfold("What it shows");
  await app.region("Signatures").getByText("by the paired key").waitFor();
  await app.text("600 files in all.").waitFor();
});
