// A proof's summary, for the app and for the verifier's page. Any of its texts may be a stranger's.
import type { ComponentChildren } from "preact";
import type {
  Diagnostic,
  FileStanding,
  ProofStanding,
  ProofSummary,
  PropertyStatus,
  Signature,
  SignatureStatus,
} from "../generated/protocol";
import { Icon } from "../ui/Icon";
import type { IconName } from "../ui/Icon";
import type { Look, Tone } from "../ui/RunState";
import { Visible } from "../ui/Visible";
import { Words } from "../ui/Words";

const STANDINGS: Record<ProofStanding, Omit<Look, "name">> = {
  accepted: { icon: "check", tone: "good" },
  valid: { icon: "info", tone: "attention" },
  invalid: { icon: "close", tone: "bad" },
};

type Status = FileStanding | PropertyStatus | SignatureStatus;

const STATUSES: Record<Status, [name: string, tone: Tone]> = {
  verified: ["Verified", "good"],
  matches: ["Matches", "good"],
  deleted: ["Deleted", "good"],
  "not-needed": ["Not needed", "calm"],
  "not-yet": ["Not yet", "attention"],
  "not-checked": ["Not checked", "attention"],
  "not-hashed": ["No digest", "attention"],
  untrusted: ["Untrusted", "attention"],
  failed: ["Failed", "bad"],
  invalid: ["Invalid", "bad"],
  changed: ["Changed", "bad"],
  missing: ["Missing", "bad"],
  refused: ["Refused", "bad"],
  "still-there": ["Still there", "bad"],
};

/** More would push all else off the screen, and be read out in full. */
const LEADING_ERRORS = 3;

interface BannerProps {
  tone: Tone;
  icon: IconName;
  title: string;
  caveat?: string | null;
  /** Under another heading. */
  nested?: boolean;
  children?: ComponentChildren;
}

export function Banner({ tone, icon, title, caveat, nested, children }: BannerProps) {
  const Heading = nested ? "h3" : "h2";
  return (
    <div class={`proof-verdict ${tone}`}>
      <div class="proof-headline">
        <span class="disc">
          <Icon name={icon} />
        </span>
        <Heading>{title}</Heading>
        {caveat && <span class="tag attention">{caveat}</span>}
      </div>
      {children}
    </div>
  );
}

interface Props {
  summary: ProofSummary;
  nested?: boolean;
}

function caveatOf({ standing, signatures }: ProofSummary): string | null {
  if (standing === "invalid") return null;
  if (signatures.length === 0) return "Not signed";
  return signatures.some(({ status }) => status === "untrusted") ? "Untrusted keys" : null;
}

/** Whether it is accepted, valid or neither, and what is wrong. */
export function ProofVerdict({ summary, nested, children }: Props & { children?: ComponentChildren }) {
  const { standing, headline, meaning, errors } = summary;
  return (
    <Banner {...STANDINGS[standing]} title={headline} caveat={caveatOf(summary)} nested={nested}>
      <p>{meaning}</p>
      {errors.length > 0 && <Diagnostics all={errors.slice(0, LEADING_ERRORS)} kind="errors" />}
      {errors.length > LEADING_ERRORS && <p>There are more errors below.</p>}
      {children}
    </Banner>
  );
}

export function ProofDetails({ summary, nested }: Props) {
  const { standing, facts, files, file_count, properties, signatures, errors, warnings } = summary;
  const Heading = nested ? "h4" : "h2";
  const part = (title: string, { length }: unknown[], content: ComponentChildren) =>
    length > 0 && (
      <section class="section" aria-label={title}>
        <div class="section-head">
          <Heading class="eyebrow">{title}</Heading>
        </div>
        {content}
      </section>
    );
  const otherErrors = errors.slice(LEADING_ERRORS);
  return (
    <div class="proof-details">
      {part("More errors", otherErrors, <Diagnostics all={otherErrors} kind="errors" />)}
      {part(
        standing === "invalid" ? "It claims" : "Who did what",
        facts,
        <dl class="facts card">
          {facts.map(({ name, value }, index) => (
            <div key={index} class="fact">
              <dt>{name}</dt>
              <dd>
                <Visible text={value} />
              </dd>
            </div>
          ))}
        </dl>,
      )}
      {part(
        "Files",
        files,
        <>
          <ul class="card rows">
            {files.map(({ name, status }, index) => (
              <Row key={index} status={status}>
                <span class="mono">
                  <Visible text={name} />
                </span>
              </Row>
            ))}
          </ul>
          {file_count > files.length && <p class="hint">{file_count} files in all. Any that are wrong come first.</p>}
        </>,
      )}
      {part(
        "Properties",
        properties,
        <ul class="card rows">
          {properties.map(({ name, label, status }) => (
            <Row key={name} status={status}>
              {label}
            </Row>
          ))}
        </ul>,
      )}
      {part(
        "Signatures",
        signatures,
        <ul class="card rows">
          {signatures.map((signature, index) => (
            <Signed key={index} signature={signature} />
          ))}
        </ul>,
      )}
      {part("Warnings", warnings, <Diagnostics all={warnings} kind="warnings" />)}
    </div>
  );
}

function Row({ status, children }: { status: Status; children: ComponentChildren }) {
  const [name, tone] = STATUSES[status];
  return (
    <li class="proof-row">
      <span class={`tag ${tone}`}>{name}</span> <span>{children}</span>
    </li>
  );
}

function Signed({ signature: { role, key, status, label } }: { signature: Signature }) {
  return (
    <Row status={status}>
      {role === "host" ? "The proof" : "The approval"}
      {key !== null && (
        <>
          <Visible text={`, by the ${role} key${label ? ` (${label})` : ""}`} />{" "}
          <code class="hint proof-key">
            <Visible text={key} />
          </code>
        </>
      )}
    </Row>
  );
}

/** Each next step is given once, after the last that it is for. */
function Diagnostics({ all, kind }: { all: Diagnostic[]; kind: "errors" | "warnings" }) {
  return (
    <ul class={`card rows proof-${kind}`}>
      {all.map(({ code, message, next_action }, index) => (
        <li key={index}>
          <p>
            <Visible text={message} />
          </p>
          {all.findLastIndex((other) => other.next_action === next_action) === index && (
            <p class="proof-next">
              <Words text={next_action} />
            </p>
          )}
          <code class="hint proof-code">{code}</code>
        </li>
      ))}
    </ul>
  );
}
