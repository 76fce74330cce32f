// Links, markers and the bounds on parsing.
import { describe, expect, test } from "vitest";
import { resolveLink, slug } from "../../src/markdown/links";
import { parse } from "../../src/markdown/parse";
import { gist, hideMarkers, pieces } from "../../src/markdown/source";

describe("links", () => {
  test.each([
    ["report.md", "", "report.md", ""],
    ["./my%20notes.md#Next%20steps", "", "my notes.md", "Next steps"],
    ["../img/a.png?raw=1", "docs/deep/x.md", "docs/img/a.png", ""],
    ["../other-run/a.md", "", "../other-run/a.md", ""],
    ["../../../a", "b/c.md", "../../a", ""],
    ["/home/me/a.md", "docs/x.md", "/home/me/a.md", ""],
    ["b.md", "/home/me/a.md", "/home/me/b.md", ""],
    ["#top", "docs/x.md", "docs/x.md", "top"],
    ["100%.txt", "", "100%.txt", ""],
    ["a%23b.md", "", "a#b.md", ""],
    ["main.rs:12:4", "", "main.rs", ""],
  ])("%s from %j is a file", (href, from, path, fragment) => {
    expect(resolveLink(href, from)).toEqual({ kind: "file", path, fragment });
  });

  test.each(["https://example.com/a", "HTTP://example.com", "mailto:a@example.com"])("%s is live", (href) => {
    expect(resolveLink(href, "").kind).toBe("web");
  });

  test.each([
    "javascript:alert(1)",
    " JaVaScRiPt:alert(1)",
    "java\nscript:alert(1)",
    "data:text/html,x",
    "blob:http://localhost/1",
    "file:///etc/passwd",
    "//example.com/a.png",
    "\\\\example.com\\a",
    "https://",
    "#top",
    "",
  ])("%j does nothing", (href) => {
    expect(resolveLink(href, "")).toEqual({ kind: "inert" });
  });

  test("a heading's fragment keeps letters of any script", () => {
    expect(slug("What's **next**, Zoë?")).toBe("whats-next-zoë");
  });
});

describe("markers", () => {
  test.each([
    ["Done.\n[PALFREY_TASK_SUCCESS]", "Done.\n"],
    ["Which? [PALMIER_TASK_NEED_INPUT] \r\nmore", "Which?\nmore"],
    ["[PALFREY_TASK_FAILURE] No disk.", "No disk."],
    ["```\ncode\n```\n[PALFREY_TASK_SUCCESS]", "```\ncode\n```\n"],
  ])("are hidden in %j", (text, shown) => {
    expect(hideMarkers(text)).toBe(shown);
  });

  test.each([
    "Say [PALFREY_TASK_SUCCESS] at the end.",
    "`[PALFREY_TASK_SUCCESS]`",
    "````\n```\n[PALFREY_TASK_SUCCESS]\n````",
    "~~~\n[PALFREY_TASK_SUCCESS]",
    "    [PALFREY_TASK_SUCCESS]",
    "Done. [PALFREY_TA",
  ])("stay in %j", (text) => {
    expect(hideMarkers(text)).toBe(text);
  });

  test("don't flash while they arrive", () => {
    expect(hideMarkers("Done. [PALFREY_TA", true)).toBe("Done.");
  });
});

describe("long text", () => {
  const paragraphs = "A sentence of some length.\n\n".repeat(3000);

  test("is cut between blocks, loses nothing, and keeps its pieces as it grows", () => {
    const cut = pieces(paragraphs);
    expect(cut.length).toBeGreaterThan(2);
    expect(cut.map((piece) => piece.text).join("")).toBe(paragraphs);
    expect(cut.some((piece) => piece.plain)).toBe(false);
    expect(pieces(`${paragraphs}More.`).slice(0, 2)).toEqual(cut.slice(0, 2));
  });

  const numbered = (from, to, line) => Array.from({ length: to - from }, (_, n) => line(from + n)).join("\n\n");

  test("keeps nearly all its pieces when text is added before it, or taken from there", () => {
    const cut = (from) => pieces(numbered(from, 4000, (n) => `Sentence ${n}, of some length.`)).map(({ text }) => text);
    for (const from of [1001, 1777, 2500]) {
      expect(cut(from).length).toBeGreaterThan(3);
      expect(cut(0)).toEqual(expect.arrayContaining(cut(from).slice(2)));
    }
  });

  test("is not cut inside a list that fits", () => {
    const list = numbered(0, 400, (n) => `1. Item ${n}\n\n   More about it.`);
    const cut = pieces(`${list}\n\n${paragraphs}`);
    expect(cut[0].text.startsWith(list)).toBe(true);
  });

  test("is not cut inside a code block that fits", () => {
    const code = `\`\`\`\n${"line\n\n".repeat(6000)}\`\`\`\n\n`;
    expect(pieces(`${code}After.`).map((piece) => piece.text)).toEqual([code, "After."]);
  });

  test("with no place to cut is plain, and Markdown resumes after it", () => {
    const cut = pieces(`${"line\n".repeat(40_000)}\n# After`);
    expect(cut.slice(0, -1).every((piece) => piece.plain)).toBe(true);
    expect(cut.at(-1)).toEqual({ text: "# After", plain: false });
  });

  test("of ordinary shapes is parsed, however dense", () => {
    const list = "- **One** `a_b`\n  - [two](b.md)\n    - _three_\n      1. four\n".repeat(400);
    const table = `|a|b|c|\n|-|-|-|\n${"|1|2|3|\n".repeat(3000)}`;
    expect([list, table].map((text) => parse(text, true)[0].type)).toEqual(["list", "table"]);
  });

  test("of shapes that are slow to parse is left as it is", () => {
    expect(parse(">".repeat(5000), true)).toBeNull();
    expect(parse("> - a\nb\n".repeat(3000), true)).toBeNull();
    expect(parse(`${"a|".repeat(2000)}\n${"-|".repeat(2000)}\n${"a\n".repeat(5000)}`, true)).toBeNull();
    const stars = "*a ".repeat(3000).trim();
    expect(parse(stars, true)[0].tokens).toEqual([{ type: "text", raw: stars, text: stars }]);
  });
});

test("a gist is plain words", () => {
  expect(gist("# Done\n\n- See **the** [report](a.md).\n[PALFREY_TASK_SUCCESS]")).toBe("Done See the report.");
});
