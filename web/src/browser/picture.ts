// The picture of a run's page, fetched for a `page` event only while it can be seen, and one at a time.
import { useEffect, useRef, useState } from "preact/hooks";
import type { BrowserPage } from "../generated/protocol";
import { isVisible } from "../state/ambient";
import { useAction } from "../state/hooks";
import { call } from "../state/host";

/** `seq` is that of the latest `page` event. Give `frame` to the element that shows the picture. */
export function usePicture(run_id: string, seq: number) {
  const frame = useRef<HTMLDivElement>(null);
  const [isOnScreen, setOnScreen] = useState(false);
  const [page, setPage] = useState<BrowserPage | null>(null);
  const [askedFor, setAskedFor] = useState(0);
  const fetching = useAction();
  const fetch = (refresh?: true) =>
    fetching.run(async () => {
      setAskedFor(seq);
      setPage(await call("taskrun.page", { run_id, refresh }));
    });

  useEffect(() => {
    const observer = new IntersectionObserver((seen) => setOnScreen(seen.at(-1)?.isIntersecting ?? false));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const isDue = isOnScreen && isVisible.value && !fetching.busy && askedFor < seq;
  useEffect(() => {
    if (isDue) fetch();
  }, [isDue, seq, askedFor]);

  return { frame, page, fetching, refresh: () => fetch(true) };
}
