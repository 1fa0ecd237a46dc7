import { query, records } from "./api.js";
import { badge, element, errorText, faint, table } from "./dom.js";

const COLUMNS = [
  ...["State", "Started (UTC)", "User"].map((name) => ({ name, type: "string" })),
  ...["Time, ms", "Rows"].map((name) => ({ name, type: "double" })),
  ...["Statement", "", ""].map((name) => ({ name, type: "string" })),
];

/** @param {Record<string, string>} listed */
const isRunning = (listed) => listed.State === "running" || listed.State === "queued";

/** @param {Record<string, string>} listed */
function cancelButton(listed) {
  const button = element("button", {}, "Cancel");
  button.onclick = () => query(`KILL QUERY ${Number(listed.Connection_id)}`).catch((error) => button.replaceWith(errorText(error)));
  return button;
}

/** @param {Record<string, string>} listed */
function rowOf(listed) {
  const start = [badge(listed.State), listed.Start_time, listed.User, Number(listed.Time_ms).toFixed(1), listed.Result_rows];
  const text = listed.Statement.replace(/\s+/g, " ");
  const statement = listed.Query_id ? element("a", { href: `#profile/${listed.Query_id}`, title: listed.Statement }, text) : text;
  if (!isRunning(listed)) return [...start, statement, listed.Error, ""];
  const progress = listed.Progress ? { value: Number(listed.Progress), title: `${Math.round(100 * Number(listed.Progress))}% scanned` } : {};
  return [...start, statement, element("progress", progress), cancelButton(listed)];
}

export async function queriesPage() {
  const all = await records("SHOW QUERIES");
  /** @type {(title: string, some: Record<string, string>[]) => Node[]} */
  const section = (title, some) => [element("h2", {}, title), some.length > 0 ? table(COLUMNS, some.map(rowOf)) : faint("None")];
  return [...section("Running", all.filter(isRunning)), ...section("Recent", all.filter((listed) => !isRunning(listed)))];
}
