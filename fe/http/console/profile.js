// A query's plan as a tree. Rows flow upwards, from the scans to the client.

import { quoteText, records } from "./api.js";
import { badge, element, errorText, faint } from "./dom.js";

/** @typedef {Record<string, string>} Step */

// A scan waits for its server. Any other step waits for the steps below it, which have that time already.
/** @param {Step} step */
const ownMs = (step) => Number(step.TIME_MS) + (step.DETAILS ? Number(step.WAIT_MS) : 0);

/** @type {(step: Step, allMs: number) => Node} */
function card(step, allMs) {
  const share = ownMs(step) / (allMs || 1);
  const figures = [
    element("meter", { value: share }),
    `${ownMs(step).toFixed(2)} ms, ${Math.round(100 * share)}%`,
    `${Number(step.RESULT_ROWS).toLocaleString("en")} rows`,
    ...(step.DETAILS && Number(step.WAIT_MS) > 0 ? [`${step.WAIT_MS} ms waiting for the server`] : []),
  ];
  const lines = step.DETAILS ? step.DETAILS.split("\n") : [];
  const isFinePrint = (/** @type {string} */ line) => /^(SHARD|ES_QUERY_DSL)/.test(line);
  const more = [...lines.filter(isFinePrint), step.COUNTERS].join("\n");
  const summary = element("summary", {}, ...figures.map((figure) => element("span", {}, figure)));
  return element(
    "div",
    { className: lines.length > 0 ? "step scan" : "step" },
    element("pre", {}, step.STEP),
    element("pre", { className: "pushed" }, lines.filter((line) => !isFinePrint(line)).join("\n")),
    element("details", {}, summary, element("pre", {}, `Fragment ${step.FRAGMENT}\n${more}`)),
  );
}

/** @type {(step: Step, steps: Step[], allMs: number) => Node} */
function branch(step, steps, allMs) {
  const inputs = steps.filter((other) => other.PARENT === step.NODE).map((input) => branch(input, steps, allMs));
  return element("div", { className: "branch" }, card(step, allMs), element("div", { className: "inputs" }, ...inputs));
}

/** @param {string} id */
export async function profilePage(id) {
  const [listed] = await records(`SELECT * FROM information_schema.queries WHERE query_id = ${quoteText(id)}`);
  const title = element("h2", {}, `Query ${id}`);
  if (!listed) return [title, faint("A profile is kept for the last 200 statements that read or write a table.")];
  const steps = await records(`SELECT * FROM information_schema.query_profiles WHERE query_id = ${quoteText(id)}`);
  const allMs = steps.reduce((sum, step) => sum + ownMs(step), 0);
  const summary =
    ` ${listed.RESULT_ROWS} rows in ${listed.TIME_MS} ms, of which planning took ${listed.PLANNING_MS} ms.` +
    " The time of a step is summed over all of its threads.";
  return [
    title,
    element("pre", {}, listed.STATEMENT),
    element("p", {}, badge(listed.STATE), summary),
    errorText(listed.ERROR),
    steps.length > 0 ? element("div", { className: "tree" }, branch(steps[0], steps, allMs)) : faint("It has run no plan."),
  ];
}
