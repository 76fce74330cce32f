// Decides which of the given files stands for each path of a proof. Whether it is the right one is for the rules.
import type { Batch, Entry, Folder } from "./given";

export interface Wanted {
  /** The files that must be there. */
  subjects: string[];
  /** Only a folder can show that these are gone. */
  deleted: string[];
}

/** Of these pairs, the paths whose file has the digest that the proof gives. */
export type Fitting = (pairs: [path: string, file: File][]) => Promise<string[]>;

export interface Place {
  entry: Entry;
  /** Null for a loose file. */
  folder: Folder | null;
}

export interface Placing {
  /** Nothing that was given says anything of a path that is absent here. */
  places: Map<string, Place>;
  /** Where each folder lies among the proof's paths: "" at their root, or such as "docs/". */
  mounts: Map<Folder, string>;
  /** Loose files that the proof has no digest for. */
  unused: File[];
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1).normalize();
}

export async function place(batches: Batch[], wanted: Wanted, fitting: Fitting): Promise<Placing> {
  const placing: Placing = { places: new Map(), mounts: new Map(), unused: [] };
  const byName = grouped(wanted.subjects, nameOf);
  for (const { files, folders } of batches) {
    for (const folder of folders) await placeFolder(folder, wanted, fitting, placing);
    for (const [name, namesakes] of grouped(files, (file) => file.name.normalize())) {
      const paths = byName.get(name);
      if (paths) await placeLoose(namesakes, paths, fitting, placing);
      else placing.unused.push(...namesakes);
    }
  }
  return placing;
}

function grouped<T>(items: T[], key: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(key(item)) ?? [];
    group.push(item);
    groups.set(key(item), group);
  }
  return groups;
}

/** The files and the paths all have one name. */
async function placeLoose(files: File[], paths: string[], fitting: Fitting, { places, unused }: Placing) {
  const filled = new Set<string>();
  const strays: File[] = [];
  const isPlain = files.length === 1 && paths.length === 1;
  for (const file of files) {
    const fits = isPlain ? paths : await fitting(paths.map((path) => [path, file]));
    if (fits.length === 0) strays.push(file);
    for (const path of fits) {
      places.set(path, { entry: file, folder: null });
      filled.add(path);
    }
  }
  const [stray] = strays;
  if (!stray) return;
  // It is a changed copy of a path that lacks its file. If none does, it could replace any, so none may still pass.
  const others = paths.filter((path) => !filled.has(path));
  const sound = await fitting(filesAt(others.map((path) => [path, places.get(path)?.entry ?? null])));
  const lacking = others.filter((path) => !sound.includes(path));
  for (const path of lacking.length > 0 ? lacking : others) places.set(path, { entry: stray, folder: null });
  if (others.length === 0) unused.push(...strays);
}

function filesAt(entries: [string, Entry][]): [string, File][] {
  return entries.filter((pair): pair is [string, File] => pair[1] instanceof File);
}

async function look(folder: Folder, mount: string, paths: string[]): Promise<[string, Entry][]> {
  const entries: [string, Entry][] = [];
  for (const path of paths) {
    if (path.startsWith(mount)) entries.push([path, await folder.find(path.slice(mount.length))]);
  }
  return entries;
}

/** It is the root, or a folder of its name on the way to a path: whichever accounts for more of the paths. */
async function mountOf(folder: Folder, { subjects, deleted }: Wanted, fitting: Fitting): Promise<string> {
  const named = [...subjects, ...deleted].flatMap((path) => {
    const steps = path.split("/").slice(0, -1);
    return steps.flatMap((step, at) => (step === folder.name ? [`${steps.slice(0, at + 1).join("/")}/`] : []));
  });
  if (named.length === 0) return "";
  let best = { mount: "", depth: -1, fits: -1 };
  for (const mount of new Set([...named, ""])) {
    const files = filesAt(await look(folder, mount, subjects));
    // A long path is less likely than a bare name to be there by chance.
    const depth = files.reduce((sum, [path]) => sum + path.slice(mount.length).split("/").length, 0);
    if (depth < best.depth) continue;
    const fits = (await fitting(files)).length;
    if (depth > best.depth || fits > best.fits) best = { mount, depth, fits };
  }
  return best.mount;
}

async function placeFolder(folder: Folder, wanted: Wanted, fitting: Fitting, { places, mounts }: Placing) {
  const mount = await mountOf(folder, wanted, fitting);
  mounts.set(folder, mount);
  const subjects = await look(folder, mount, wanted.subjects);
  // Any folder at all lacks a deleted file.
  const isRelated = mount !== "" || subjects.length === 0 || subjects.some(([, entry]) => entry !== null);
  for (const [path, entry] of [...subjects, ...(isRelated ? await look(folder, mount, wanted.deleted) : [])]) {
    const before = places.get(path);
    if (entry !== null || !before || before.folder?.name === folder.name) places.set(path, { entry, folder });
  }
}
