// Where an item stands, in a heading and a sentence.
import type { BlockerKind, Verdict, WorkView } from "../../generated/protocol";
import { plural } from "../../text/format";

export const BLOCKERS: Record<BlockerKind, string> = {
  boundary: "It went outside its boundary",
  checks: "Its checks failed",
  review: "The reviewer sent it back",
  owner: "You asked for changes",
  unfinished: "The builder didn't finish",
  merge: "It doesn't merge",
};

const REVIEWS: Record<Verdict, string> = {
  "accept-ready": "the reviewer found it ready",
  "changes-requested": "the reviewer asked for changes",
  "needs-human-decision": "the reviewer leaves it to you",
  blocked: "the reviewer blocked it",
};

/** `attended` says that one of Palfrey's runs is at it. */
export function situation(item: WorkView, attended: boolean): [title: string, text: string] {
  const { base, blocker, landing } = item;
  if (item.stale !== null) return ["It can't be approved as it is", item.stale];
  switch (item.state) {
    case "proposed":
      if (item.proposal !== null)
        return ["Proposed from Linear", "Whoever can edit the issue wrote this. Nothing runs until you adopt it."];
      return ["Proposed for you to adopt", `Added by ${item.added_by}. Nothing runs until you adopt it.`];
    case "ready":
      return item.waiting_on.length > 0
        ? ["Waiting for other work", "It can start when the items that it comes after are completed."]
        : [
            "Ready to run",
            base?.in_tree ? "Your own agent can take it up again." : "Choose who builds it and who reviews it.",
          ];
    case "in-progress":
      if (base?.in_tree) return ["Your own agent is building it", "It works in your terminal, on your own files."];
      return attended
        ? ["Being built", "Your files and branches stay as they are."]
        : ["Stopped part way", "No run is at it now. What was done so far is kept."];
    case "blocked":
      return blocker ? [BLOCKERS[blocker.kind], blocker.reason] : ["Blocked", ""];
    case "review-required":
      return attended
        ? ["Being reviewed", "A separate run is reading the diff."]
        : ["It needs a review", "Someone other than its builder has to read it before you can approve."];
    case "human-decision-required":
      return ["Ready for your decision", tally(item)];
    case "completed": {
      if (landing) return [`Landed on ${landing.branch}`, "Nothing is pushed unless you ask."];
      const title = item.completion?.approval ? "Approved" : "Completed on its checks";
      return [
        title,
        item.to_land ? `It is not on ${base?.branch ?? "your branch"} until you land it.` : "It is on your branch.",
      ];
    }
    case "rejected":
      return ["Rejected", item.rejection ?? ""];
  }
}

function tally({ attempt, review }: WorkView): string {
  const { changes = [], checks = [] } = attempt ?? {};
  const passed = checks.filter(({ outcome }) => outcome === "passed").length;
  const guarded = changes.filter((change) => change.protected).length;
  const parts = [
    `${plural(changes.length, "file")} changed${guarded > 0 ? ` (${guarded} protected)` : ""}`,
    checks.length === 0
      ? "no checks ran"
      : `${passed < checks.length ? `${passed} of ` : ""}${plural(checks.length, "check")} passed`,
    review ? REVIEWS[review.verdict] : "there is no review",
  ];
  return `${new Intl.ListFormat("en").format(parts)}.`;
}
