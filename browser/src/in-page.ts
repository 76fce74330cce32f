// Functions that run in a page, and so can use nothing from outside themselves. Only `enter` is ever given a secret.

export interface FieldFacts {
  type: string;
  /** The attributes that say what it is for. */
  signature: string;
  isOneTime: boolean;
  looksLikeCode: boolean;
  isWritable: boolean;
  isForNew: boolean;
  /** What an address could call it. */
  names: string[];
  /** Each place that its form can be sent to. */
  actions: string[];
}

export function describe(field: Element): FieldFacts | null {
  if (!(field instanceof HTMLInputElement) || !field.isConnected) return null;
  const signature = ["name", "id", "placeholder", "aria-label"]
    .map((name) => field.getAttribute(name) ?? "")
    .join("\n");
  const labels = Array.from(field.labels ?? [], (label) => label.textContent).join(" ");
  const isNamedSo = /otp|2fa|mfa|code|(^|[^a-z])pin($|[^a-z])/i.test(`${signature} ${labels}`);
  const buttons = Array.from(document.querySelectorAll<HTMLButtonElement>("[formaction]"));
  const theirs = buttons.filter(({ form }) => form && form === field.form).map((it) => it.getAttribute("formaction"));
  const purpose = field.getAttribute("autocomplete") ?? "";
  return {
    type: field.type,
    signature,
    isOneTime: purpose.includes("one-time-code"),
    isForNew: purpose.includes("new-password"),
    names: [field.name, field.id].filter(Boolean),
    looksLikeCode: isNamedSo || field.maxLength === 1,
    isWritable: !field.disabled && !field.readOnly,
    actions: [field.form?.getAttribute("action"), ...theirs].flatMap((it) =>
      it ? [new URL(it, field.baseURI).href] : [],
    ),
  };
}

/**
 * It sets the value and sends no keys, which would go to whichever frame had taken the focus, and which could be undone
 * later. A row of boxes for one character each gets one each. Returns the fields that it filled.
 */
export function enter(field: HTMLInputElement, { text, type }: { text: string; type: string }): HTMLInputElement[] {
  if (field.type !== type || !field.isConnected) return [];
  const letters = Array.from(text);
  const all = Array.from((field.form ?? field.ownerDocument).querySelectorAll("input"));
  const boxes = all.slice(all.indexOf(field)).filter((box) => box.maxLength === 1 && box.type === type);
  const isRow = boxes[0] === field && boxes.length >= letters.length;
  const filled = isRow ? boxes.slice(0, letters.length) : [field];
  for (const [at, box] of filled.entries()) {
    box.focus();
    // Frameworks put a setter of their own on the element, and would then see no change.
    Reflect.set(HTMLInputElement.prototype, "value", isRow ? letters[at] : text, box);
    box.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true, inputType: "insertText" }));
    box.dispatchEvent(new Event("change", { bubbles: true }));
  }
  return filled;
}

export interface Spot {
  node: Node;
  text: string;
  /** Set for a field's value. */
  field?: { type: string; signature: string };
}

/** Each piece of text that a snapshot or a screenshot of the page could show. */
export function survey(): Spot[] {
  const spots: Spot[] = [];
  const walk = (root: Node) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode());) {
      if (node instanceof Text && !node.parentElement?.matches("script, style")) spots.push({ node, text: node.data });
      if (!(node instanceof Element) || node.matches("input[type=hidden]")) continue;
      if (node.shadowRoot) walk(node.shadowRoot);
      if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) {
        const element = node;
        const names = ["name", "id", "placeholder", "aria-label"].map((name) => element.getAttribute(name) ?? "");
        spots.push({ node, text: node.value, field: { type: node.type, signature: names.join("\n") } });
      }
      for (const attribute of node.attributes) {
        const isShown = /^(value|href|title|alt|placeholder|aria-(label|description|valuetext))$/.test(attribute.name);
        if (isShown) spots.push({ node: attribute, text: attribute.value });
      }
    }
  };
  walk(document);
  return spots.filter(({ text }) => text.trim());
}

export function read(spots: Spot[]): Omit<Spot, "node">[] {
  return spots.map(({ text, field }) => ({ text, field }));
}

/** Gives each spot of these numbers its new text, and empties those that are fields. */
export function rewrite(spots: (Spot | Node)[], changes: [number, string][]): void {
  for (const [at, text] of changes) {
    const spot = spots[at];
    const node = spot instanceof Node ? spot : spot?.node;
    if (node instanceof Element) {
      Reflect.set(Object.getPrototypeOf(node) as object, "value", "", node);
      for (const type of ["input", "change"]) node.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    } else if (node) node.nodeValue = text;
  }
}

/** Each value in its origin's local storage, and each record in its databases, as text. */
export async function storage(): Promise<string[]> {
  const texts = Object.values(localStorage).map(String);
  const done = <T>(request: IDBRequest<T>) =>
    new Promise<T>((resolve, reject) =>
      Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
    );
  for (const { name = "" } of await indexedDB.databases()) {
    const database = await done(indexedDB.open(name));
    for (const store of database.objectStoreNames) {
      const records = await done<unknown[]>(database.transaction(store).objectStore(store).getAll(null, 1000));
      texts.push(JSON.stringify(records, (_, value: unknown) => (typeof value === "bigint" ? 0 : value)));
    }
    database.close();
  }
  return texts;
}

/** A selector engine, which runs apart from the page's own scripts and so can't be lied to. */
export const ORIGIN_ENGINE = `({
  query: (root, origin) => (self.origin === origin ? root : null),
  queryAll: (root, origin) => (self.origin === origin ? [root] : []),
})`;
