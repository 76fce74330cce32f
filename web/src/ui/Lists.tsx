// Lists of rows in a card, and the ways to add to them and take from them.
import type { ComponentChildren, VNode } from "preact";
import type { Paged } from "../state/lists";
import type { Pages } from "../state/pages";
import { Button } from "./Button";
import { Section } from "./Screen";
import { ConfirmSheet, Sheet, useToggle } from "./Sheet";
import { ListEnd } from "./States";

/** `none` stands in for a list with no rows. */
export function Rows({ none, children }: { none?: string; children: VNode[] }) {
  if (children.length > 0) return <ul class="card rows">{children}</ul>;
  return none === undefined ? null : <p class="card padded soft">{none}</p>;
}

interface PagedProps<T> {
  list: Paged<T>;
  none: string;
  row: (item: T, index: number) => VNode;
}

export function PagedRows<T>({ list, none, row }: PagedProps<T>) {
  const items = list.items.value;
  return (
    <>
      {items && <Rows none={list.error.value ? undefined : none}>{items.map(row)}</Rows>}
      <ListEnd list={list} />
    </>
  );
}

export function ShowLatest({ list }: { list: Pages<unknown> }) {
  if (!list.stale.value || list.loading.value) return null;
  return (
    <Button look="quiet" onClick={() => void list.latest()}>
      Show latest
    </Button>
  );
}

interface AddingProps {
  title: string;
  /** The words on the button, and the title of its sheet unless `sheet` gives one. */
  add: string;
  sheet?: string;
  form: (close: () => void) => ComponentChildren;
  children: ComponentChildren;
}

/** A section with a button in its head that opens a form. */
export function AddingSection({ title, add, sheet = add, form, children }: AddingProps) {
  const adding = useToggle();
  const action = (
    <Button look="quiet" icon="plus" onClick={adding.open}>
      {add}
    </Button>
  );
  return (
    <Section title={title} action={action}>
      {children}
      <Sheet title={sheet} toggle={adding}>
        {form(adding.close)}
      </Sheet>
    </Section>
  );
}

interface RemoveProps {
  verb: string;
  /** The whole deed, such as "Forget laptop". It names the button, and is the question unless one is given. */
  deed: string;
  question?: string;
  act: () => Promise<unknown>;
  /** What comes of it. */
  children: ComponentChildren;
}

/** The button at the end of a row, which asks before it takes the row away. */
export function Remove({ verb, deed, question = `${deed}?`, act, children }: RemoveProps) {
  const asking = useToggle();
  return (
    <>
      <Button look="quiet" label={deed} onClick={asking.open}>
        {verb}
      </Button>
      <ConfirmSheet title={question} verb={verb} toggle={asking} act={act}>
        {children}
      </ConfirmSheet>
    </>
  );
}
