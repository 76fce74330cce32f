// A link to an address that Linear gave, which is left out unless it is a web address.
import type { ComponentChildren } from "preact";

export function OutLink({ url, children }: { url: string; children: ComponentChildren }) {
  if (!/^https?:\/\//i.test(url)) return null;
  return (
    <span>
      <a href={url} title={url} target="_blank" rel="noopener noreferrer">
        {children}
      </a>
    </span>
  );
}
