// What a person drops or picks, behind one interface for each of the ways that browsers hand over a folder.

/** Null if nothing is there. An error if something is, and the browser won't open it. */
export type Entry = File | "folder" | Error | null;

export interface Folder {
  name: string;
  /** Looks at that path alone, so that a whole repository costs no more than its few files. */
  find: (path: string) => Promise<Entry>;
  /** The files at its top that have a proof's name. */
  proofs: File[];
}

/** One drop or one pick. */
export interface Batch {
  files: File[];
  folders: Folder[];
  /** Its file was picked as the proof, whatever it holds. */
  isProof?: boolean;
}

/** With the number that a browser adds to a second download. */
export const PROOF_NAME = /\.(intoto|pcaw)( ?\(\d+\))?\.jsonl?$/i;

/** The browser has listed it already. Null for an empty one, whose name it doesn't give. */
export function pickedFolder(files: File[]): Folder | null {
  const [name] = files[0]?.webkitRelativePath.split("/") ?? [];
  if (name === undefined) return null;
  const entries = new Map<string, File | "folder">();
  for (const file of files) {
    const path = file.webkitRelativePath.slice(name.length + 1).normalize();
    entries.set(path, file);
    for (const { index } of path.matchAll(/\//g)) entries.set(path.slice(0, index), "folder");
  }
  const isAtTop = (file: File) => file.webkitRelativePath === `${name}/${file.name}`;
  return {
    name,
    find: (path) => Promise.resolve(entries.get(path.normalize()) ?? null),
    proofs: files.filter((file) => isAtTop(file) && PROOF_NAME.test(file.name)),
  };
}

async function lazyFolder(name: string, names: string[], open: (path: string) => Promise<Entry>): Promise<Folder> {
  const known = new Map<string, Promise<Entry>>();
  const find = (path: string) => {
    const entry = known.get(path) ?? open(path).catch(unopened);
    known.set(path, entry);
    return entry;
  };
  const named = await Promise.all(names.filter((name) => PROOF_NAME.test(name)).map(find));
  return { name, find, proofs: named.filter((entry) => entry instanceof File) };
}

function unopened(error: Error): Entry {
  return error.name === "NotFoundError" ? null : error.name === "TypeMismatchError" ? "folder" : error;
}

async function fromEntry(root: FileSystemDirectoryEntry): Promise<Folder> {
  const reader = root.createReader();
  const names: string[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) break;
    names.push(...some.map(({ name }) => name));
  }
  const open = (path: string) =>
    new Promise<File>((resolve, reject) => {
      root.getFile(path, {}, (entry) => (entry as FileSystemFileEntry).file(resolve, reject), reject);
    });
  return lazyFolder(root.name, names, open);
}

async function fromHandle(root: FileSystemDirectoryHandle): Promise<Folder> {
  const names: string[] = [];
  for await (const name of root.keys()) names.push(name);
  return lazyFolder(root.name, names, async (path) => {
    const steps = path.split("/");
    let folder = root;
    try {
      for (const step of steps.slice(0, -1)) folder = await folder.getDirectoryHandle(step);
    } catch (thrown) {
      if ((thrown as Error).name === "TypeMismatchError") return null;
      throw thrown;
    }
    return (await folder.getFileHandle(steps.at(-1) ?? "")).getFile();
  });
}

type Item = DataTransferItem & { getAsFileSystemHandle?: () => Promise<FileSystemDirectoryHandle> };

/** Call it within the event, after which the items are gone. `refused` names the folders that the browser kept shut. */
export async function dropped(items: Item[]): Promise<{ batch: Batch; refused: string[] }> {
  const batch: Batch = { files: [], folders: [] };
  const opening = new Map<FileSystemEntry, Promise<Folder | null>>();
  for (const item of items) {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) {
      // Chromium can't read entries from a file's page. It ends a sandboxed page that so much as asks for a handle.
      const handle = location.protocol === "file:" && top === self ? item.getAsFileSystemHandle?.() : undefined;
      const folder = handle?.then(fromHandle) ?? fromEntry(entry as FileSystemDirectoryEntry);
      opening.set(
        entry,
        folder.catch(() => null),
      );
    } else {
      const file = item.getAsFile();
      if (file) batch.files.push(file);
    }
  }
  const refused: string[] = [];
  for (const [{ name }, promised] of opening) {
    const folder = await promised;
    if (folder) batch.folders.push(folder);
    else refused.push(name);
  }
  return { batch, refused };
}
