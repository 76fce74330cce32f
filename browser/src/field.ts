// Finding out whose field a ref is, and whether a secret may go into it.
import type { ElementHandle, Frame, Page } from "playwright-core";
import type { SecretKind } from "../../web/src/generated/protocol";
import { isRef } from "./commands";
import { describe } from "./in-page";
import type { FieldFacts } from "./in-page";
import { Refusal } from "./refusal";
import { originOf } from "./sweep";

const FIND_MS = 2000;
const AGAIN = "Take a snapshot, and give the field's ref from that.";

export interface Field extends FieldFacts {
  page: Page;
  frame: Frame;
  element: ElementHandle<HTMLInputElement>;
  /** The button to press in place of Enter. */
  button?: ElementHandle;
  origin: string;
  kind: SecretKind;
}

function isSecure(url: string): boolean {
  const { protocol, hostname } = URL.canParse(url) ? new URL(url) : { protocol: "", hostname: "" };
  return protocol === "https:" || (protocol === "http:" && /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(hostname));
}

async function find(page: Page, ref: string): Promise<[ElementHandle, Frame]> {
  const located = isRef(ref) ? page.locator(`aria-ref=${ref}`).elementHandle({ timeout: FIND_MS }) : undefined;
  const element = await located?.catch(() => undefined);
  const frame = await element?.ownerFrame();
  if (!element || !frame) throw new Refusal("not-found", `The page has nothing with the ref ${ref}.`, AGAIN);
  return [element, frame];
}

/** A handle lives only as long as its document, whose origin never changes. So all this still holds at the fill. */
export async function inspect(page: Page, url: string, ref: string, submit?: string | null): Promise<Field> {
  const [element, frame] = await find(page, ref);
  const origin = originOf(frame.url());
  if (!isSecure(frame.url()) || !(await element.$(`origin=${origin}`))) {
    throw new Refusal("forbidden", "A secret goes only into a site's own page, on HTTPS or loopback.");
  }
  const claims = url.includes("://") ? [url] : [`https://${url}`, `http://${url}`];
  if (!claims.map(originOf).includes(origin)) {
    const hint = "If that is the site to sign in to, give its address as `url`.";
    throw new Refusal("forbidden", `That field belongs to ${origin}, and not to the \`url\` that you gave.`, hint);
  }
  const facts = await element.evaluate(describe);
  const kind = facts && kindOf(facts);
  if (!facts?.isWritable || !kind || !(await element.isVisible())) {
    const hint = "Give the ref of the password's own field. If that is showing its text, have the page hide it again.";
    throw new Refusal("forbidden", "That is not a field for a password, a PIN or a one-time code.", hint);
  }
  if (facts.actions.some((action) => action.startsWith("http") && !isSecure(action))) {
    throw new Refusal("forbidden", "That field's form is sent without HTTPS.");
  }
  const [button, its] = submit ? await find(page, submit) : [undefined, frame];
  if (its !== frame) throw new Refusal("invalid", "`submit` must be in the same frame as the field.");
  return { ...facts, page, frame, element: element as Field["element"], button, origin, kind };
}

/** Only a `password` field gets what is saved. The owner types each `code`. */
function kindOf({ type, isOneTime, looksLikeCode }: FieldFacts): SecretKind | undefined {
  if (type === "password") return isOneTime ? "code" : "password";
  return ["text", "tel", "number"].includes(type) && (isOneTime || looksLikeCode) ? "code" : undefined;
}
