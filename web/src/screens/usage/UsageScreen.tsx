// What runs have cost and how much disk they hold, by day and by task.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Spending } from "../../generated/protocol";
import { useQuery } from "../../state/hooks";
import { call } from "../../state/host";
import { to } from "../../state/routes";
import { QueryProblem } from "../../ui/Problem";
import { Screen, Section } from "../../ui/Screen";
import { Segments } from "../../ui/Segments";
import { Empty, Loading } from "../../ui/States";
import { colourOf, columnsOf, dayName, floorOf, inWords, MEASURES, taskTotal, total } from "../../usage/series";
import type { Measure, Total } from "../../usage/series";
import { Chart } from "./Chart";

const PERIODS = { "7": "7 days", "30": "30 days", "90": "90 days" };
const ALL = Object.keys(MEASURES) as Measure[];

export function UsageScreen() {
  const [days, setDays] = useState<keyof typeof PERIODS>("30");
  const query = useQuery(() => call("host.usage", { days: Number(days) }), [days]);
  return (
    <Screen title="Usage" parent={to.settings}>
      <Segments label="Period" names={PERIODS} value={days} onChange={setDays} />
      <QueryProblem query={query} />
      {query.value ? <Account spending={query.value} /> : !query.error && <Loading />}
    </Screen>
  );
}

function Account({ spending }: { spending: Spending }) {
  const hasCost = spending.days.some(({ usage }) => usage.cost_usd !== null);
  const [chosen, choose] = useState<Measure | null>(null);
  const measure = chosen ?? (hasCost ? "cost" : "runs");
  if (spending.tasks.length === 0) {
    return (
      <Empty icon="gauge" title="Nothing used in these days">
        <p>Each run's cost, tokens and disk use will show here.</p>
      </Empty>
    );
  }
  const used = columnsOf(spending, measure).filter(({ spends }) => spends.length > 0);
  return (
    <>
      <dl class="totals">
        {ALL.map((name) => (
          <div key={name} class="card">
            <dt>{name === "disk" ? "Disk now" : MEASURES[name]}</dt>
            <dd>
              <Figure sum={total(name === "disk" ? spending.tasks : spending.days, name)} measure={name} />
            </dd>
          </div>
        ))}
      </dl>
      <Section title="By day">
        <div class="card padded">
          <Segments label="Measure" names={MEASURES} value={measure} onChange={choose} />
          <Chart spending={spending} measure={measure} />
          <details class="more">
            <summary>As a table</summary>
            <Table first="Day">
              {used.toReversed().map(({ day, spends }) => (
                <Row key={day} sum={(name) => total(spends, name)}>
                  {dayName(day)}
                </Row>
              ))}
            </Table>
          </details>
        </div>
      </Section>
      <Section title="By task">
        <div class="card padded">
          <Table first="Task">
            {spending.tasks.map((task) => (
              <Row key={task.task_id} sum={(name) => taskTotal(spending, task, name)}>
                <i class="swatch" data-colour={colourOf(spending, task.task_id)} />
                {task.task_id ? <a href={to.task(task.task_id)}>{task.title}</a> : task.title}
              </Row>
            ))}
          </Table>
        </div>
      </Section>
    </>
  );
}

function Table({ first, children }: { first: string; children: ComponentChildren }) {
  return (
    <table class="figures">
      <thead>
        <tr>
          {[first, ...Object.values(MEASURES)].map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

function Row({ sum, children }: { sum: (measure: Measure) => Total; children: ComponentChildren }) {
  return (
    <tr>
      <th scope="row">{children}</th>
      {ALL.map((name) => (
        <td key={name}>
          <Figure sum={sum(name)} measure={name} />
        </td>
      ))}
    </tr>
  );
}

function Figure({ sum, measure }: { sum: Total; measure: Measure }) {
  const floor = floorOf(sum, measure);
  if (!floor) return <span class="figure">{inWords(sum, measure)}</span>;
  return (
    <>
      <small>At least</small> <span class="figure">{floor}</span>
    </>
  );
}
