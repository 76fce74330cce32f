// Where a host gets software: an npm registry with a tool and the browser, and a folder of Palfrey's releases.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { BINARY, PINNED, write } from "./host.js";

export class Shelf {
  versions = {};

  constructor(folder) {
    this.folder = folder;
    this.server = createServer(({ url }, response) => {
      const file = join(folder, url === "/tool" ? "tool.json" : basename(url));
      if (existsSync(file)) response.end(readFileSync(file));
      else response.writeHead(404).end("{}");
    });
  }

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    return this;
  }

  publish(version, script = `echo tool ${version}`) {
    const [manifest, archive] = [{ name: "tool", version, bin: { tool: "tool" } }, `tool-${version}.tgz`];
    write(join(this.folder, "package/package.json"), JSON.stringify(manifest));
    write(join(this.folder, "package/tool"), `#!/bin/sh\n${script}\n`);
    execFileSync("tar", ["-czf", archive, "package"], { cwd: this.folder });
    this.versions[version] = { ...manifest, dist: { tarball: `${this.url}/${archive}` } };
    const about = { name: "tool", "dist-tags": { latest: version }, versions: this.versions };
    write(join(this.folder, "tool.json"), JSON.stringify(about));
  }

  /** The pinned browser under this version, with its one dependency inside it. */
  publishBrowser(version) {
    const [folder, archive] = [join(this.folder, "package"), `cli-${version}.tgz`];
    cpSync(join(PINNED, "@playwright/cli"), folder, { recursive: true });
    cpSync(join(PINNED, "playwright-core"), join(folder, "node_modules/playwright-core"), { recursive: true });
    const pinned = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const dependencies = { "playwright-core": pinned.dependencies["playwright-core"] };
    const manifest = { ...pinned, version, dependencies, bundleDependencies: ["playwright-core"] };
    write(join(folder, "package.json"), JSON.stringify(manifest));
    execFileSync("tar", ["-czf", archive, "package"], { cwd: this.folder });
    const versions = { [version]: { ...manifest, dist: { tarball: `${this.url}/${archive}` } } };
    const about = { name: pinned.name, "dist-tags": { latest: version }, versions };
    write(join(this.folder, "@playwright%2fcli"), JSON.stringify(about));
  }

  /** The binary under test, behind a script that gives this version. */
  release(version) {
    const program = join(this.folder, "program");
    write(program, `#!/bin/sh\n[ "$1" = --version ] && echo palfrey ${version} || exec '${BINARY}' "$@"\n`);
    chmodSync(program, 0o755);
    const env = { PATH: "/usr/bin:/bin", PALFREY_BIN: program };
    execFileSync(join(import.meta.dirname, "../../../../scripts/package"), [this.folder], { env });
  }

  close() {
    this.server.close().closeAllConnections();
  }
}
