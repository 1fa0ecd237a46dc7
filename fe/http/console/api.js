// The one way to the frontend: SQL, sent to its query endpoint.

/**
 * @typedef {{name: string, type: string}} Column
 * @typedef {{columns: Column[], rows: (string | null)[][], headers: Headers}} Result
 * @typedef {{database?: string, signal?: AbortSignal, mostRows?: number, readsOnly?: boolean}} Options
 */

// They last as long as the tab, and are sent only by this code: a cookie would go with other sites' requests too.
const CREDENTIALS = "credentials";

/** @type {(user: string, password: string) => void} */
export function remember(user, password) {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  sessionStorage.setItem(CREDENTIALS, btoa(String.fromCharCode(...bytes)));
}

export const forget = () => sessionStorage.removeItem(CREDENTIALS);
export const hasCredentials = () => sessionStorage.getItem(CREDENTIALS) !== null;

/** @param {string[]} parts */
export const quoteName = (...parts) => parts.map((part) => `\`${part.replaceAll("`", "``")}\``).join(".");

/** @param {string} text */
export const quoteText = (text) => `'${text.replaceAll("\\", "\\\\").replaceAll("'", "''")}'`;

/** @type {(sql: string, format: string, options: Options) => Promise<Response>} */
async function send(sql, format, { database = "", signal, mostRows, readsOnly }) {
  const parameters = new URLSearchParams({ format, database });
  if (mostRows) parameters.set("sql_select_limit", `${mostRows}`);
  if (readsOnly) parameters.set("transaction_read_only", "1");
  const headers = { Authorization: `Basic ${sessionStorage.getItem(CREDENTIALS)}` };
  const response = await fetch(`api/query?${parameters}`, { method: "POST", body: sql, headers, signal });
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

/**
 * Throws if the reply breaks off.
 * @param {ReadableStream<Uint8Array>} body
 */
async function* linesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let rest = "", piece = await reader.read(); !piece.done; piece = await reader.read()) {
      const lines = piece.value.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      yield* lines;
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** @type {(sql: string, options?: Options) => Promise<Result>} */
export async function query(sql, options = {}) {
  const response = await send(sql, "table", options);
  const lines = [];
  for await (const line of response.body ? linesOf(response.body) : []) {
    if (!line.startsWith("[")) throw new Error(line);
    if (lines.push(JSON.parse(line)) > (options.mostRows ?? Infinity)) break;
  }
  return { columns: lines[0] ?? [], rows: lines.slice(1), headers: response.headers };
}

/**
 * Each row by the names of its columns, with "" for NULL.
 * @type {(sql: string) => Promise<Record<string, string>[]>}
 */
export async function records(sql) {
  const { columns, rows } = await query(sql);
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column.name, row[i] ?? ""])));
}

/**
 * The mark at its start tells spreadsheets that it is UTF-8.
 * @type {(sql: string, options: Options) => Promise<Blob>}
 */
export async function csv(sql, options) {
  return new Blob(["\ufeff", await (await send(sql, "csv", options)).blob()], { type: "text/csv" });
}
