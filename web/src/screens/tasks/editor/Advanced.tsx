// The parts of a task that most leave alone, each folded to a line that says how it is set.
import { limitsComplaint, limitsInWords, limitsOf, taskDefaults } from "../../../schedule/limits";
import { eventSources } from "../../../schedule/sources";
import { settings } from "../../../state/host";
import { Fold } from "../../../ui/Fold";
import { LimitFields } from "../../../ui/LimitFields";
import { optionCount } from "../../compose/form";
import { LoginGrants } from "../../compose/LoginGrants";
import { Options } from "../../compose/Options";
import { PhoneGrants } from "../../compose/PhoneGrants";
import { triggersOf } from "./form";
import type { SavedProps } from "./form";
import { TemplateFields } from "./TemplateFields";
import { TriggerFields } from "./TriggerFields";

export function Advanced({
  form,
  edit,
  makesWork,
  isHomeClosed,
}: SavedProps & { makesWork: boolean; isHomeClosed: boolean }) {
  const sources = eventSources(triggersOf(form));
  const defaults = taskDefaults(settings.value?.limits, sources.length > 0);
  const limits = limitsComplaint(form.limits) ? "Not valid" : limitsInWords(limitsOf(form.limits), defaults);
  const isExposed = isHomeClosed || sources.length > 0;
  const options = optionCount(form);
  const boundary = form.boundary.trim().replace(/\s*\n\s*/g, ", ") || "any path";
  return (
    <div class="steps parts">
      <Fold name="Event triggers" icon="bolt" summary={sources.join(", ") || "None"}>
        <TriggerFields form={form} edit={edit} />
      </Fold>
      <PhoneGrants form={form} edit={edit} isExposed={isExposed} />
      <LoginGrants form={form} edit={edit} isExposed={isExposed} />
      <Fold name="Limits" icon="gauge" summary={limits}>
        <p class="hint">An empty field keeps its default, and 0 means no limit. Time spent waiting doesn't count.</p>
        <LimitFields form={form.limits} defaults={defaults} onChange={(next) => edit({ limits: next })} />
      </Fold>
      {makesWork && (
        <Fold name="Work template" icon="branch" summary={`${form.risk}, ${boundary}`}>
          <TemplateFields form={form} edit={edit} />
        </Fold>
      )}
      <Fold name="Options and access" icon="sliders" summary={options > 0 ? `${options} set` : "Default"}>
        <Options form={form} edit={edit} />
      </Fold>
    </div>
  );
}
