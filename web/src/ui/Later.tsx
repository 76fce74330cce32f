// A part of the app that few need, which is fetched when it first shows.
import type { ComponentChildren } from "preact";
import { useQuery } from "../state/hooks";
import { Button } from "./Button";
import { Problem } from "./Problem";

const MISSING = { code: "unavailable", message: "This part of the app couldn't be loaded.", hint: null } as const;

/** `around` frames the problem, if it can't be. */
export function later<P extends object>(
  load: () => Promise<(props: P) => ComponentChildren>,
  around = (content: ComponentChildren) => content,
) {
  return function Later(props: P) {
    const { value: Part, error } = useQuery(load, []);
    if (Part) return <Part {...props} />;
    // A browser remembers a failed import, and the server may have another build by now.
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return <>{error && around(<Problem error={MISSING}>{reload}</Problem>)}</>;
  };
}
