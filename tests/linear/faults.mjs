// The ways in which a test can make a request go wrong. Each gives the answer, or null to cut the connection.
import { json } from "./api.mjs";
import { failure } from "./errors.mjs";

const BAD_GATEWAY = {
  status: 502,
  headers: { "content-type": "text/html" },
  body: "<html><h1>Bad Gateway</h1></html>",
};
const failed = (...error) => json(200, { data: null, errors: [failure(...error)] });

let queue = [];
export const held = [];
// The release does the work itself, so that it is all done by the time that /control/clear answers.
const hold = (onRelease) => new Promise((resolve) => held.push(() => resolve(onRelease())));

function applied(run, answer) {
  run();
  return answer;
}

const KINDS = {
  429: ({ seconds }) => ({
    status: 429,
    headers: { "content-type": "text/plain", "retry-after": seconds },
    body: "Too many requests",
  }),
  ratelimited: ({ seconds }) =>
    json(
      400,
      { errors: [failure("Rate limit exceeded", "RATELIMITED", "ratelimited")] },
      { "x-ratelimit-requests-remaining": 0, "x-ratelimit-requests-reset": Math.round(Date.now() + seconds * 1000) },
    ),
  error: () =>
    failed("Forbidden", "FORBIDDEN", "forbidden", { userError: true, userPresentableMessage: "You may not do that." }),
  internal: () => failed("Internal server error", "INTERNAL_SERVER_ERROR", "internal error"),
  502: () => BAD_GATEWAY,
  "applied-502": ({ run }) => applied(run, BAD_GATEWAY),
  drop: () => null,
  "applied-drop": ({ run }) => applied(run, null),
  hold: () => hold(() => null),
  "applied-hold": ({ run }) => {
    const answer = run();
    return hold(() => answer);
  },
  late: ({ run }) => hold(run),
  "echo-key": ({ authorization }) =>
    json(400, { errors: [failure(`Cannot use ${authorization} here`, "INPUT_ERROR", "invalid input")] }),
};

export function addFault({ on, kind, times = 1, seconds = 1 }) {
  if (!["mutation", "query", "any"].includes(on)) throw new Error(`A fault cannot be on "${on}"`);
  if (!Object.hasOwn(KINDS, kind)) throw new Error(`There is no fault "${kind}"`);
  if (!Number.isInteger(times) || times < -1) throw new Error("times must be a count, or -1");
  if (typeof seconds !== "number") throw new Error("seconds must be a number");
  queue.push({ on, kind, times, seconds });
}

export function clearFaults() {
  queue = [];
  for (const release of held.splice(0)) release();
}

export function runWithFaults({ mutation, run }, authorization) {
  const fault = queue.find(({ on, times }) => times !== 0 && ["any", mutation ? "mutation" : "query"].includes(on));
  if (!fault) return run();
  if (fault.times > 0) fault.times -= 1;
  return KINDS[fault.kind]({ run, authorization, seconds: fault.seconds });
}
