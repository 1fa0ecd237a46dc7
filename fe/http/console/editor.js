import { csv, query } from "./api.js";
import { chart } from "./chart.js";
import { byId, element, errorText, table } from "./dom.js";
import { schemaTree } from "./schema.js";

const SHOWN_ROWS = 1000;

const text = byId("sql", HTMLTextAreaElement);
const database = byId("database", HTMLInputElement);
const [status, output, schema] = ["status", "result", "schema"].map((id) => byId(id, HTMLElement));
const [run, stop, toggle, download] = ["run", "stop", "toggle-chart", "download"].map((id) => byId(id, HTMLButtonElement));

/** @type {{sql: string, database: string, result: import("./api.js").Result} | undefined} */
let shown;
let showsChart = false;

function showResult() {
  toggle.disabled = download.disabled = !shown;
  toggle.setAttribute("aria-pressed", `${showsChart}`);
  output.replaceChildren(!shown ? "" : showsChart ? chart(shown.result) : table(shown.result.columns, shown.result.rows));
}

/**
 * One at a time. To stop it closes the connection, which ends the query.
 * @param {(signal: AbortSignal) => Promise<import("./dom.js").Child[]>} work
 */
async function attempt(work) {
  if (run.disabled) return;
  const controller = new AbortController();
  stop.onclick = () => controller.abort();
  [run.disabled, stop.disabled] = [true, false];
  status.replaceChildren("Running…");
  try {
    status.replaceChildren(...(await work(controller.signal)));
  } catch (error) {
    status.replaceChildren(controller.signal.aborted ? "Stopped" : "Failed");
    if (!controller.signal.aborted) output.replaceChildren(errorText(error));
  }
  [run.disabled, stop.disabled] = [false, true];
}

/** @param {AbortSignal} signal */
async function runText(signal) {
  const asked = { sql: text.value.slice(text.selectionStart, text.selectionEnd) || text.value, database: database.value.trim() };
  shown = undefined;
  showResult();
  const start = performance.now();
  const result = await query(asked.sql, { database: asked.database, signal, mostRows: SHOWN_ROWS + 1 });
  const time = `${Math.round(performance.now() - start)} ms `;
  const id = result.headers.get("X-Trawl-Query-Id");
  const profile = id ? [element("a", { href: `#profile/${id}` }, "Profile")] : [];
  if (result.columns.length === 0) {
    if (/\bcatalog\b/i.test(asked.sql)) await showSchema();
    return [`OK, ${result.headers.get("X-Trawl-Affected-Rows")} rows affected, ${time}`, ...profile];
  }
  const count = result.rows.splice(SHOWN_ROWS).length > 0 ? `The first ${SHOWN_ROWS}` : result.rows.length;
  shown = { ...asked, result };
  showResult();
  return [`${count} ${count === 1 ? "row" : "rows"}, ${time}`, ...profile];
}

/** @param {AbortSignal} signal */
async function save(signal) {
  if (!shown) return [];
  // The text is run again, so any write that came before its query would be made twice.
  const href = URL.createObjectURL(await csv(shown.sql, { database: shown.database, signal, readsOnly: true }));
  element("a", { href, download: "result.csv" }).click();
  URL.revokeObjectURL(href);
  return ["Saved result.csv"];
}

export async function showSchema() {
  const tree = await schemaTree((sql) => (text.value = sql)).catch((error) => [errorText(error)]);
  schema.replaceChildren(...tree);
}

run.onclick = () => attempt(runText);
download.onclick = () => attempt(save);
toggle.onclick = () => {
  showsChart = !showsChart;
  showResult();
};
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run.click();
});
