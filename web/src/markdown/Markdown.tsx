// Renders an agent's Markdown as Preact nodes. No text of the agent's ever becomes markup.
import type { MarkedToken, Token, Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { RunImage } from "../files/RunImage";
import { to } from "../state/routes";
import { CopyButton } from "../ui/Copy";
import { Icon } from "../ui/Icon";
import { resolveLink, slug } from "./links";
import { parse } from "./parse";
import { pieces } from "./source";

interface Props {
  text: string;
  run: string;
  /** The file that the text came from, where its relative links start. */
  file?: string;
}

interface Scope {
  run: string;
  file: string;
  /** The level of the last heading, so that the page's outline skips none. */
  outline: { level: number };
  inLink: boolean;
}

export function Markdown({ text, run, file = "" }: Props) {
  const parts = useMemo(() => pieces(text), [text]);
  const seen = new Map<string, number>();
  return (
    <div class="prose">
      {parts.map((piece, index) => {
        // Known by what it follows, which stays the same while it grows and while text is added far above it.
        const follows = parts[index - 1]?.text ?? "";
        const times = (seen.get(follows) ?? 0) + 1;
        seen.set(follows, times);
        return <Piece key={`${times} ${follows}`} {...piece} run={run} file={file} />;
      })}
    </div>
  );
}

function Piece({ text, plain, run, file }: Required<Props> & { plain: boolean }) {
  return useMemo(() => {
    const tokens = plain ? null : parse(text, file === "");
    const scope = { run, file, outline: { level: 1 }, inLink: false };
    return <div class="piece">{tokens ? nodes(tokens, scope) : <div class="verbatim">{text}</div>}</div>;
  }, [text, plain, run, file]);
}

function nodes(tokens: Token[], scope: Scope): ComponentChildren {
  return tokens.map((token) => node(token as MarkedToken, scope));
}

function node(token: MarkedToken, scope: Scope): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p>{nodes(token.tokens, scope)}</p>;
    case "heading":
      return heading(token, scope);
    case "blockquote":
      return <blockquote>{nodes(token.tokens, scope)}</blockquote>;
    case "list": {
      const items = nodes(token.items, scope);
      if (!token.ordered) return <ul>{items}</ul>;
      // A piece clips what sticks out of it, so the longest number needs room.
      const start = Number(token.start);
      const digits = String(start + token.items.length - 1).length;
      return (
        <ol start={start} style={{ paddingLeft: `calc(0.9em + ${String(digits)}ch)` }}>
          {items}
        </ol>
      );
    }
    case "list_item":
      return (
        <li class={token.task ? "to-do" : undefined}>
          {token.task && <Icon name={token.checked ? "ticked" : "box"} label={token.checked ? "Done" : "To do"} />}
          {nodes(token.tokens, scope)}
        </li>
      );
    case "table":
      return table(token, scope);
    case "code":
      return (
        <div class="code-block">
          <pre tabIndex={0}>{token.text}</pre>
          <CopyButton text={token.text} what="code" />
        </div>
      );
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{nodes(token.tokens, scope)}</strong>;
    case "em":
      return <em>{nodes(token.tokens, scope)}</em>;
    case "del":
      return <del>{nodes(token.tokens, scope)}</del>;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return link(token.href, nodes(token.tokens, { ...scope, inLink: true }), scope);
    case "image":
      return image(token, scope);
    case "html":
      if (/^<br ?\/?>$/i.test(token.text)) return <br />;
      return token.block ? <div class="verbatim">{token.text.trimEnd()}</div> : token.text;
    case "text":
      if (token.tokens) return nodes(token.tokens, scope);
      // A paragraph that was too long to parse has no tokens for its line ends.
      if (scope.file === "" && token.text.includes("\n")) return <span class="verbatim">{token.text}</span>;
      return unescape(token.text);
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
  }
}

function heading(token: Tokens.Heading, scope: Scope) {
  if (token.text === "") return null;
  scope.outline.level = Math.min(token.depth + 1, scope.outline.level + 1, 6);
  const Heading = `h${scope.outline.level}` as "h2";
  // Not an id: the agent must not choose names in the page's own namespace.
  return (
    <Heading data-depth={token.depth} data-anchor={slug(token.text)}>
      {nodes(token.tokens, scope)}
    </Heading>
  );
}

function table(token: Tokens.Table, scope: Scope) {
  const row = (cells: Tokens.TableCell[]) => (
    <tr>
      {cells.map((cell) => {
        const Cell = cell.header && cell.text !== "" ? "th" : "td";
        return <Cell data-align={cell.align}>{nodes(cell.tokens, scope)}</Cell>;
      })}
    </tr>
  );
  return (
    <div class="table-scroll" tabIndex={0}>
      <table>
        <thead>{row(token.header)}</thead>
        <tbody>{token.rows.map(row)}</tbody>
      </table>
    </div>
  );
}

function link(href: string, label: ComponentChildren, scope: Scope) {
  const target = resolveLink(unescape(href), scope.file);
  if (target.kind === "inert" || scope.inLink) return label;
  if (target.kind === "file") return <a href={to.file(scope.run, target.path, target.fragment)}>{label}</a>;
  return (
    <a href={target.url} title={target.url} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function image(token: Tokens.Image, scope: Scope) {
  const target = resolveLink(unescape(token.href), scope.file);
  const alt = unescape(token.text);
  if (target.kind === "file") return <RunImage key={target.path} run={scope.run} path={target.path} alt={alt} />;
  // Fetching a remote image would send whatever the agent put in its address.
  const label = (
    <span class="image-note">
      <Icon name="image" />
      {alt || "Image"} ({target.kind === "web" ? "remote, not loaded" : "not loaded"})
    </span>
  );
  return link(token.href, label, scope);
}

const entities = new Map<string, string>();

// The browser has the table of entities. It is handed one at a time, which can't hold markup.
function unescape(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (entity) => {
    if (!entities.has(entity) && entities.size < 2000) {
      entities.set(entity, new DOMParser().parseFromString(`.${entity}`, "text/html").body.textContent.slice(1));
    }
    return entities.get(entity) ?? entity;
  });
}
