// Makes the whole page a place to drop files.
import { signal } from "@preact/signals";
import { addDropped, keys } from "./state";

/** Where the files that are being dragged would go. */
export const hovered = signal<"page" | "keys" | null>(null);

function filesOf({ dataTransfer }: DragEvent): DataTransferItem[] {
  return [...(dataTransfer?.items ?? [])].filter(({ kind }) => kind === "file");
}

/** Keys count only when they come alone, and to their own place. Whoever sent the proof could have sent keys too. */
function targetOf(event: DragEvent): "page" | "keys" | null {
  const count = filesOf(event).length;
  const isOnKeys = event.target instanceof Element && event.target.closest("[data-takes=keys]");
  return isOnKeys && count === 1 ? "keys" : event.dataTransfer?.types.includes("Files") ? "page" : null;
}

export function startDropping(): void {
  addEventListener("dragover", (event) => {
    hovered.value = targetOf(event);
    if (hovered.value) event.preventDefault();
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) hovered.value = null;
  });
  addEventListener("drop", (event) => {
    event.preventDefault();
    hovered.value = null;
    const items = filesOf(event);
    const [first] = items;
    if (first && targetOf(event) === "keys" && !first.webkitGetAsEntry()?.isDirectory) keys.value = first.getAsFile();
    else void addDropped(items);
  });
}
