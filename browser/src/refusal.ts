// An error whose words are meant for the agent.
import type { Code } from "../../web/src/generated/protocol";

export class Refusal extends Error {
  constructor(
    readonly code: Code,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** Fails if `work` takes too long. A page can keep its renderer busy for ever. */
export async function inTime<T>(ms: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    const refusal = new Refusal("unavailable", "The page doesn't answer.", "`playwright-cli open` starts afresh.");
    timer = setTimeout(() => reject(refusal), ms);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
