// Names each block so that it stays drawn while the stretch moves.
import type { Block } from "./blocks";

/** A text's first event changes when the stretch starts inside it, so it takes the key of the text that it overlaps. */
export function keyed(blocks: Block[], before: ReadonlyMap<Block, number>): Map<Block, number> {
  const texts = [...before.keys()].filter((block) => block.kind === "text");
  return new Map(
    blocks.map((block) => {
      const same = block.kind === "text" && texts.find(({ seq, last }) => seq <= block.last && block.seq <= last);
      return [block, (same ? before.get(same) : undefined) ?? block.seq];
    }),
  );
}
