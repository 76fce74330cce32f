// The official MCP SDK's client, for tests to drive: `node mcp-client.mjs NAME COMMAND [ARGUMENT...]`.
// Each line of input is `{ id, method, params }`, and each line of output `{ id, result }`, `{ id, failure }` or
// `{ id, progress }`. Requests run side by side. The first line, with the id 0, has what the server says of itself.

import { createInterface } from "node:readline";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [name, command, ...args] = process.argv.slice(2);
const say = (value) => console.log(JSON.stringify(value));
const client = new Client({ name, version: "1.0" });
// A line of the server's that is not protocol ends up here.
client.onerror = (error) => say({ fault: String(error) });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
say({ id: 0, result: { server: client.getServerVersion(), instructions: client.getInstructions() } });

const underway = new Map();
const methods = {
  ping: () => client.ping(),
  list: () => client.listTools(),
  cancel: ({ id }) => underway.get(id).abort(),
  call(params, id) {
    const { signal } = underway.set(id, new AbortController()).get(id);
    const onprogress = ({ message }) => say({ id, progress: message });
    return client.callTool(params, undefined, { signal, onprogress, timeout: 120_000 });
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  Promise.resolve(methods[method](params, id)).then(
    (result = {}) => say({ id, result }),
    (error) => say({ id, failure: String(error) }),
  );
}
await client.close();
