// A message's files: as they are picked, on their way, and in the transcript.
import { useRef } from "preact/hooks";
import { Refusal } from "../connection/connection";
import { imageType } from "../files/content";
import { RunImage } from "../files/RunImage";
import { attachmentComplaint, hold, release } from "../state/attachments";
import type { Attachment } from "../state/attachments";
import { useDraft } from "../state/draft";
import { useAction } from "../state/hooks";
import { shownHost } from "../state/host";
import { to } from "../state/routes";
import { literal, size } from "../text/format";
import { baseName } from "../text/paths";
import { Button } from "./Button";
import { Icon } from "./Icon";

/** More may have to be scrolled to. */
const ALWAYS_IN_VIEW = 3;

interface Picked {
  list: Attachment[];
  busy: boolean;
  complaint: string | null;
  add: (files: File[]) => void;
  remove: (file: Attachment) => void;
  /** Hands them over to a letter, which `restore` undoes. */
  take: () => Attachment[];
  restore: (files?: Attachment[]) => void;
}

export function useAttachments(draft: string): Picked {
  const host = shownHost();
  const [{ list }, edit] = useDraft(`files.${draft}`, { list: [] as Attachment[] });
  const latest = useRef(list);
  latest.current = list;
  const picking = useAction();
  const restore = (files: Attachment[] = []) => edit({ list: [...latest.current, ...files] });
  const add = async (files: File[]) => {
    const complaint = attachmentComplaint([...list, ...files]);
    if (complaint !== null) throw new Refusal("too-large", complaint);
    restore(await Promise.all(files.map((file) => hold(host, file))));
  };
  const clearComplaint = () => picking.error && picking.run(() => Promise.resolve());
  return {
    list,
    busy: picking.busy,
    complaint: picking.error?.message ?? null,
    add: (files) => picking.run(() => add(files)),
    remove(file) {
      edit({ list: list.filter(({ id }) => id !== file.id) });
      clearComplaint();
      void release(host, [file]);
    },
    take() {
      edit({ list: [] });
      clearComplaint();
      return list;
    },
    restore,
  };
}

export function AttachButton({ files }: { files: Picked }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <span class="attach">
      <Button look="quiet" icon="clip" label="Attach files" busy={files.busy} onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          files.add([...(currentTarget.files ?? [])]);
          // Or the same file could not be picked again.
          currentTarget.value = "";
        }}
      />
    </span>
  );
}

function Name({ name }: { name: string }) {
  return (
    <>
      <Icon name={imageType(name) ? "image" : "file"} />
      <span class="shrinks">{literal(name)}</span>
    </>
  );
}

export function Attached({ files }: { files: Picked }) {
  if (files.list.length === 0) return null;
  const bytes = files.list.reduce((sum, file) => sum + file.size, 0);
  return (
    <>
      {files.list.length > ALWAYS_IN_VIEW && (
        <p class="hint attached-count">
          {files.list.length} attachments, {size(bytes)}
        </p>
      )}
      <ul class="attachments" aria-label="Attachments">
        {files.list.map((file) => (
          <li key={file.id} class="attachment">
            <Name name={file.name} />
            <span class="hint">{size(file.size)}</span>
            <Button look="quiet" icon="close" label={`Remove ${file.name}`} onClick={() => files.remove(file)} />
          </li>
        ))}
      </ul>
    </>
  );
}

export function Uploads({ files, isStopped }: { files: Attachment[]; isStopped: boolean }) {
  if (files.length === 0) return null;
  return (
    <ul class="attachments">
      {files.map(({ id, name, sent, size: whole }) => (
        <li key={id} class="attachment">
          <Name name={name} />
          {!isStopped && <progress aria-label={`Upload of ${name}`} value={sent} max={whole || 1} />}
        </li>
      ))}
    </ul>
  );
}

export function Delivered({ run, paths }: { run: string; paths: string[] }) {
  if (paths.length === 0) return null;
  return (
    <ul class="attachments">
      {paths.map((path) => (
        <li key={path}>
          <a class={imageType(path) ? "photo" : "attachment"} href={to.file(run, path)}>
            {imageType(path) ? <RunImage run={run} path={path} alt="" /> : <Name name={baseName(path)} />}
          </a>
        </li>
      ))}
    </ul>
  );
}
