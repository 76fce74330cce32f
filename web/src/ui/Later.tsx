// A part of the app that few need, which is fetched when it first shows.
import type { ComponentChildren } from "preact";
import { useQuery } from "../state/hooks";
import { Button } from "./Button";
import { Problem } from "./Problem";
import { Screen } from "./Screen";

const MISSING = { code: "unavailable", message: "This part of the app couldn't be loaded.", hint: null } as const;

type Load<P> = () => Promise<(props: P) => ComponentChildren>;

/** `around` frames the problem, if it can't be. */
export function later<P extends object>(load: Load<P>, around = (content: ComponentChildren) => content) {
  return function Later(props: P) {
    const { value: Part, error } = useQuery(load, []);
    if (Part) return <Part {...props} />;
    // A browser remembers a failed import, and the server may have another build by now.
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return <>{error && around(<Problem error={MISSING}>{reload}</Problem>)}</>;
  };
}

/** `title` and `parent` are for the screen that stands in, if this one can't be fetched. */
export function laterScreen<P extends object>(title: string, parent: () => string, load: Load<P>) {
  return later(load, (problem) => (
    <Screen title={title} parent={parent()}>
      {problem}
    </Screen>
  ));
}
