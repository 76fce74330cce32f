// The site and username of a login. Neither is ever cut short or made a link, since a look-alike differs at its end.
import type { Login, SecretQuestion } from "../generated/protocol";
import { Visible } from "./Visible";

export function Origin({ origin }: { origin: string }) {
  return <span class="origin">{origin}</span>;
}

export function LoginName({ login: { origin, username } }: { login: Login }) {
  return (
    <>
      <Origin origin={origin} /> as{" "}
      <bdi>
        <Visible text={username} />
      </bdi>
    </>
  );
}

export function Wanted({ secret }: { secret: SecretQuestion }) {
  return (
    <>
      {secret.saved ? "May it use your saved password at" : `It needs your ${secret.kind} at`}{" "}
      <LoginName login={secret} />
      {secret.saved && "?"}
    </>
  );
}
