// Keeps the page at its end as a transcript grows, unless the owner has gone back to read.
import { useSignal } from "@preact/signals";
import type { Signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";

const NEAR_END_PX = 48;

function isNearEnd(): boolean {
  return document.documentElement.scrollHeight - scrollY - innerHeight < NEAR_END_PX;
}

/** Set the signal to true to go to the end and stay there. */
export function useFollowing(): Signal<boolean> {
  const following = useSignal(true);
  useLayoutEffect(() => {
    let lastY = scrollY;
    const pin = () => {
      if (following.peek()) scrollTo(0, document.documentElement.scrollHeight);
      else if (isNearEnd()) following.value = true;
      lastY = scrollY;
    };
    // Growth leaves the end behind too, so only a move upwards counts as leaving it.
    const onScroll = () => {
      if (isNearEnd()) following.value = true;
      else if (scrollY < lastY) following.value = false;
      lastY = scrollY;
    };
    // What the owner unfolds has to stay where they are looking.
    const onClick = ({ target }: Event) => {
      if (target instanceof Element && target.closest(".steps details:not([open]) > summary")) following.value = false;
    };
    // If it fits, the page doesn't grow, and the end is still in view.
    const onToggle = () => requestAnimationFrame(pin);
    const observer = new ResizeObserver(pin);
    observer.observe(document.body);
    const unsubscribe = following.subscribe((now) => now && pin());
    addEventListener("scroll", onScroll, { passive: true });
    addEventListener("resize", pin);
    addEventListener("click", onClick);
    addEventListener("toggle", onToggle, true);
    return () => {
      observer.disconnect();
      unsubscribe();
      removeEventListener("scroll", onScroll);
      removeEventListener("resize", pin);
      removeEventListener("click", onClick);
      removeEventListener("toggle", onToggle, true);
    };
  }, []);
  return following;
}

/** Makes a change to the start of the transcript, and keeps the rest where it is on the screen. */
export async function holdingPlace(change: () => void): Promise<void> {
  const drawnEnd = async () => {
    await new Promise(requestAnimationFrame);
    return document.querySelector(".transcript")?.getBoundingClientRect().bottom;
  };
  const { hash } = location;
  const before = await drawnEnd();
  change();
  const after = await drawnEnd();
  if (before !== undefined && after !== undefined && location.hash === hash) scrollBy(0, after - before);
}
