// A sealed session that the Android app holds for the page.
import type { Dial } from "../connection/line";
import { askApp, onAppEvent } from "./bridge";

/** From anywhere, so that a line of the page before a reload is not taken for one of this page's. */
let lastLine = Math.floor(Math.random() * 2 ** 30);

export function dialBridged(host: string): Dial {
  return (events) => {
    const line = ++lastLine;
    let isOpen = true;
    // The app doesn't say how much has gone out, so all since the host last spoke may still be on its way.
    let sent = 0;
    const failed = () => isOpen && events.lost("unreachable");
    const stop = onAppEvent((told) => {
      if (!isOpen || !("line" in told) || told.line !== line) return;
      if (told.event === "lost") return events.lost(told.trouble);
      sent = 0;
      events.heard();
      if (told.event === "frame") events.frame(told.text);
    });
    askApp("dial", { host, line }).catch(failed);
    return {
      send(text) {
        sent += text.length;
        askApp("send", { line, text }).catch(failed);
      },
      backlog: () => sent,
      close() {
        isOpen = false;
        stop();
        void Promise.allSettled([askApp("close", { line })]);
      },
    };
  };
}
