// A stand-in for Linear's GraphQL API, at /graphql. control.mjs has the routes for tests.
// Usage: node server.mjs [--with-stdin]. It prints its port. With the flag, it ends when its stdin closes.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { json, prepare, refusal } from "./api.mjs";
import { CONTROL, requests } from "./control.mjs";
import { runWithFaults } from "./faults.mjs";

function route({ method, url, headers: { authorization } }, body) {
  const name = `${method} ${url}`;
  if (name in CONTROL) return json(200, CONTROL[name](JSON.parse(body || "{}")) ?? {});
  if (name !== "POST /graphql") return json(404, { error: `There is no route ${name}` });
  const call = prepare(body);
  requests.push({ operation: call.operation, mutation: call.mutation, body, valid: call.valid });
  return refusal(authorization) ?? runWithFaults(call, authorization);
}

// Closing an idle connection could race with a client's next request, and make a fault that no test asked for.
const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
  let answer;
  try {
    answer = await route(request, await text(request));
  } catch (error) {
    answer = json(400, { error: error.message });
  }
  if (!answer) return response.destroy();
  response.writeHead(answer.status, { ...answer.headers, "content-length": Buffer.byteLength(answer.body) });
  response.end(answer.body);
});
server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
if (process.argv.includes("--with-stdin")) process.stdin.on("end", () => process.exit()).resume();
