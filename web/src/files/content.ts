// Reads a run's files and long bodies in chunks, and decides how their bytes may be shown.
import { askApp, inApp } from "../android/bridge";
import type { Chunk } from "../generated/protocol";
import { fromBase64 } from "../seal/bytes";
import type { Bytes } from "../seal/bytes";

export function decodeChunk({ data }: Chunk): Bytes {
  return fromBase64(data);
}

/** The type is one that no browser renders, whatever the bytes hold. */
export async function readWhole(fetch: (offset: number) => Promise<Chunk>): Promise<Blob> {
  const parts: Bytes[] = [];
  for (let offset: number | null = 0; offset !== null;) {
    const chunk: Chunk = await fetch(offset);
    parts.push(decodeChunk(chunk));
    offset = chunk.next;
  }
  return new Blob(parts, { type: "application/octet-stream" });
}

/** Null for bytes that aren't text. With `partial`, a character that the end cuts in two is dropped. */
export function asText(bytes: Bytes, partial: boolean): string | null {
  if (bytes.includes(0)) return null;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: partial });
  } catch {
    return null;
  }
}

const IMAGE_TYPES = new Map([
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["gif", "image/gif"],
  ["webp", "image/webp"],
  ["avif", "image/avif"],
  ["bmp", "image/bmp"],
  ["svg", "image/svg+xml"],
]);

export function imageType(path: string): string | undefined {
  return IMAGE_TYPES.get(/\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "");
}

export function isMarkdown(path: string): boolean {
  return /\.(md|markdown)$/i.test(path);
}

/** Never a blob address: opened in a tab of its own, that would give an SVG's scripts the app's origin. */
export const imageAddress = dataAddress;

function dataAddress(content: Blob, type: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      resolve(reader.result as string);
    };
    reader.onerror = () => {
      reject(new Error("The file could not be read."));
    };
    reader.readAsDataURL(new Blob([content], { type }));
  });
}

export async function save(content: Blob, name: string): Promise<void> {
  if (inApp) {
    const type = "application/octet-stream";
    const data = (await dataAddress(content, type)).replace(/^[^,]*,?/, "");
    await askApp("save", { name, type: content.type || type, data });
    return;
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  // Some browsers start the download only after the click has returned.
  setTimeout(() => {
    URL.revokeObjectURL(link.href);
  }, 30_000);
}
