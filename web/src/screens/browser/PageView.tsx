// The page that a run's browser is on, as a picture. Its address and title are the site's words, and stay text.
import { usePicture } from "../../browser/picture";
import type { BrowserPage } from "../../generated/protocol";
import { now } from "../../state/ambient";
import { ago, literal, moment } from "../../text/format";
import type { PageEntry } from "../../transcript/reader";
import { Button } from "../../ui/Button";
import { Fold } from "../../ui/Fold";
import { ActionProblem } from "../../ui/Problem";
import { Sheet, useToggle } from "../../ui/Sheet";
import { Visible } from "../../ui/Visible";

/** More than the longest origin. */
const ADDRESS_CHARS = 300;

interface Props {
  run: string;
  latest: PageEntry;
  isLive: boolean;
  startsOpen: boolean;
}

export function PageView({ startsOpen, ...props }: Props) {
  return (
    <section class="steps" aria-label="Browser">
      <Fold name="Browser" icon="screen" summary={literal(props.latest.title)} startsOpen={startsOpen}>
        <Picture {...props} />
      </Fold>
    </section>
  );
}

function Picture({ run, latest, isLive }: Omit<Props, "startsOpen">) {
  const { frame, page, fetching, refresh } = usePicture(run, latest.seq);
  const enlarged = useToggle();
  // A picture keeps its own address while a newer one is on its way.
  const { url, title, at } = page ?? latest;
  return (
    <>
      <div class="page-frame" ref={frame}>
        {page && (
          <button type="button" aria-label="Enlarge the picture" aria-haspopup="dialog" onClick={enlarged.open}>
            <Image page={page} />
          </button>
        )}
      </div>
      <div class="page-caption">
        <div class="row-body">
          {title && (
            <span class="row-title">
              <Visible text={title} />
            </span>
          )}
          <Address url={url} />
          <time class="hint" dateTime={at} title={moment(at)}>
            {ago(at, now.value)}
          </time>
        </div>
        {isLive && (
          <Button look="quiet" icon="retry" label="Refresh the picture" busy={fetching.busy} onClick={refresh} />
        )}
      </div>
      <ActionProblem action={fetching} />
      <Sheet title="The browser's page" toggle={enlarged}>
        <Address url={url} />
        <div class="page-large" tabIndex={0} role="group" aria-label="The picture at full size">
          {page && <Image page={page} />}
        </div>
      </Sheet>
    </>
  );
}

function Image({ page }: { page: BrowserPage }) {
  return <img src={`data:image/jpeg;base64,${page.jpeg}`} alt="The page in the run's browser" />;
}

function Address({ url }: { url: string }) {
  return (
    <span class="page-address">
      <Visible text={url.length > ADDRESS_CHARS ? `${url.slice(0, ADDRESS_CHARS)}…` : url} />
    </span>
  );
}
