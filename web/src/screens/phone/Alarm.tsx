// An agent's alarm, over the whole screen until the owner stops it.
import { useLayoutEffect, useRef } from "preact/hooks";
import { alarms } from "../../phone/attend";
import { stopSiren } from "../../phone/siren";
import { Button } from "../../ui/Button";
import { Icon } from "../../ui/Icon";

function stop(): void {
  stopSiren();
  alarms.value = [];
}

export function Alarm() {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog class="alarm" ref={dialog} role="alertdialog" aria-label="Alarm" onClose={stop}>
      <div class="alarm-words" tabIndex={0}>
        <Icon name="bell" />
        {alarms.value.map(({ id, from, title, description }) => (
          <div key={id} class="stack">
            <h2>{title}</h2>
            {description && <p class="verbatim">{description}</p>}
            <p class="soft">An alarm from the run “{from}”</p>
          </div>
        ))}
      </div>
      <Button look="danger" onClick={stop}>
        Stop the alarm
      </Button>
    </dialog>
  );
}
