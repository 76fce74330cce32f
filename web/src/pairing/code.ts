// Pairing codes, addresses and links, as people type and scan them.

export interface Invite {
  code: string;
  address: string;
}

export function parseCode(typed: string): string | null {
  const code = typed.toUpperCase().replace(/[\s-]/g, "").replace(/O/g, "0").replace(/[IL]/g, "1");
  return /^[0-9A-HJKMNP-TV-Z]{10}$/.test(code) ? code : null;
}

export function spellCode(typed: string): string {
  const code = parseCode(typed);
  return code ? `${code.slice(0, 5)}-${code.slice(5)}` : typed;
}

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

const PRIVATE = /^(10\.\d+|172\.(1[6-9]|2\d|3[01])|192\.168|169\.254)\.\d+\.\d+$/;

const NAMES_PORT_80 = /^([^/]*:\/\/)?[^/?#]*:0*80([/?#]|$)/;

/**
 * An origin. Plain HTTP is for this machine alone, and `forApp` for a private address too. The app reads one with no port
 * as the LAN listener's, so it gets a typed ":80" as well.
 */
export function parseAddress(typed: string, forApp = false): string | null {
  const text = typed.trim();
  try {
    const isNear = (hostname: string) => forApp && PRIVATE.test(hostname);
    const scheme = isNear(text.replace(/[:/].*/, "")) ? "http" : "https";
    const url = new URL(text.includes("://") ? text : `${scheme}://${text}`);
    const mayBePlain = isLoopback(url.hostname) || isNear(url.hostname);
    const isSafe = url.protocol === "https:" || (url.protocol === "http:" && mayBePlain);
    if (!isSafe || url.username !== "" || url.password !== "") return null;
    return forApp && url.protocol === "http:" && NAMES_PORT_80.test(text) ? `${url.origin}:80` : url.origin;
  } catch {
    return null;
  }
}

/** Takes a whole link, or its part from "#". With no `at`, the address is the link's own origin, or else `origin`. */
export function parseLink(link: string, origin: string): Invite | null {
  const [, start, fields] = /^([^#]*)#(pair=.*)$/s.exec(link.trim()) ?? [];
  if (fields === undefined) return null;
  const given = new URLSearchParams(fields);
  return { code: given.get("pair") ?? "", address: given.get("at") ?? parseAddress(start ?? "") ?? origin };
}

/** The link that opens the Android app, or null for an invite that is not whole. */
export function appLink(typed: Invite): string | null {
  const [pair, at] = [parseCode(typed.code), parseAddress(typed.address, true)];
  return pair && at && `palfrey://app/#${new URLSearchParams({ pair, at }).toString()}`;
}
