// Takes the host's question about a call of the phone apart, so that the agent's words in it are never read as Markdown.

const PARTS = /^(.*)(?:\n\n(`{3,})\n([^]*)\n\2)?(?:\n\n([^`]*))?$/;

/** A question of another shape is all `details`, and so shows exactly as it is. */
export function consentOf(text: string): { asks?: string; details?: string; note?: string } {
  const [whole, asks, , details, note] = PARTS.exec(text) ?? [];
  return whole === undefined ? { details: text } : { asks, details, note };
}
