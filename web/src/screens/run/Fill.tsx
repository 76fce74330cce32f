// What became of one secret that an agent wanted filled in.
import type { Block } from "../../transcript/blocks";
import { Icon } from "../../ui/Icon";
import { LoginName } from "../../ui/SignIn";

export function Fill({ block: { signIn, error } }: { block: Block & { kind: "fill" } }) {
  return (
    <p class={`remark filled ${error ? "warning" : "work"}`}>
      <Icon name="key" />
      <span>
        {error ? "Did not fill in" : "Filled in"} the {signIn.kind} at <LoginName login={signIn} />. {error?.message}
      </span>
    </p>
  );
}
