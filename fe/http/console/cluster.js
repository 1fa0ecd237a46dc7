import { query, quoteName, records } from "./api.js";
import { badge, element, errorText, faint, table } from "./dom.js";

const TABLETS = `
  SELECT concat(table_schema, '.', table_name) AS \`Table\`, count(DISTINCT tablet_id) AS Tablets,
    count_if(state = 'NORMAL') AS \`Current replicas\`, count_if(state = 'CLONE') AS Behind,
    count_if(state = 'DAMAGED') AS Damaged, count_if(state = 'DEAD') AS \`On dead backends\`,
    round(sum(data_size) / 1048576, 2) AS MiB
  FROM information_schema.replicas GROUP BY 1 ORDER BY count_if(state != 'NORMAL') DESC, MiB DESC LIMIT 50`;

const CACHE = `
  SELECT if(kind = 'other', '(OLAP pages and the rest)', index_name) AS \`Index\`, column_name AS \`Column\`,
    sum(documents) AS Documents, round(sum(bytes) / 1048576, 2) AS MiB
  FROM information_schema.column_cache WHERE bytes > 0 GROUP BY 1, 2 ORDER BY sum(bytes) DESC LIMIT 50`;

/** @type {(result: Pick<import("./api.js").Result, "columns" | "rows">, names?: string[]) => Node} */
function listing({ columns, rows }, names = columns.map((column) => column.name)) {
  if (rows.length === 0) return faint("None");
  const places = names.map((name) => columns.findIndex((column) => column.name === name));
  return table(places.map((i) => columns[i]), rows.map((row) => places.map((i) => row[i] ?? "")));
}

async function health() {
  const [{ Status, Reason }] = await records("SHOW HEALTH");
  return element("p", {}, badge(Status), ` ${Reason}`);
}

async function syncState() {
  const databases = await records("SELECT DISTINCT table_schema AS name FROM information_schema.tables WHERE engine = 'ELASTICSEARCH'");
  const rows = [];
  let columns = [{ name: "Database", type: "string" }];
  for (const { name } of databases) {
    const result = await query(`SHOW TABLE STATUS FROM ${quoteName(name)} WHERE Engine = 'ELASTICSEARCH'`);
    columns = [columns[0], ...result.columns];
    rows.push(...result.rows.map((row) => [name, ...row]));
  }
  return listing({ columns, rows }, ["Database", "Name", "Server", "Indices", "Shards", "Last_sync", "Last_error"]);
}

const BACKEND_COLUMNS = ["BackendId", "IP", "HeartbeatPort", "Alive", "LastHeartbeat", "CpuCores", "NumRunningQueries", "TabletNum", "ErrMsg"];

/** @type {Record<string, () => Promise<Node>>} */
const SECTIONS = {
  Health: health,
  Frontends: async () => listing(await query("SHOW FRONTENDS"), ["Name", "QueryPort", "HttpPort", "Role", "Alive", "Version"]),
  Backends: async () => listing(await query("SHOW BACKENDS"), BACKEND_COLUMNS),
  "Tablets, the least healthy tables first": async () => listing(await query(TABLETS)),
  "Sync of Elasticsearch tables": syncState,
  "Column cache": async () => listing(await query(CACHE)),
};

export async function clusterPage() {
  const sections = Object.entries(SECTIONS).map(async ([title, make]) => [element("h2", {}, title), await make().catch(errorText)]);
  return (await Promise.all(sections)).flat();
}
