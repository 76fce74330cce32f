// A few names of files, within a sentence.
import { Visible } from "../ui/Visible";

export function Names({ names, most = 5 }: { names: string[]; most?: number }) {
  const all = [...new Set(names)];
  return (
    <>
      {all.slice(0, most).map((name, index) => [
        index > 0 && ", ",
        <bdi class="mono">
          <Visible text={name} />
        </bdi>,
      ])}
      {all.length > most && ` and ${all.length - most} more`}
    </>
  );
}
