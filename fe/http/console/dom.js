// All that the pages show is made here, from elements and text nodes. Nothing is ever parsed as markup.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no #${id}`);
  return found;
}

/** @param {unknown} error */
export const errorText = (error) => element("p", { className: "error" }, error instanceof Error ? error.message : `${error}`);

/** @param {string} text */
export const faint = (text) => element("span", { className: "faint" }, text);

/** @param {string} word */
export const badge = (word) => element("span", { className: `badge ${word}` }, word);

/** @param {import("./api.js").Column} column */
export const isNumeric = (column) => /^(\w*int|float|double|decimal\(.*)$/.test(column.type);

/**
 * @param {import("./api.js").Column[]} columns
 * @param {(Child | null)[][]} rows
 */
export function table(columns, rows) {
  const alignments = columns.map((column) => (isNumeric(column) ? "number" : ""));
  const head = columns.map((column, i) => element("th", { title: column.type, className: alignments[i] }, column.name));
  /** @type {(value: Child | null, i: number) => Node} */
  const cell = (value, i) =>
    value === null
      ? element("td", { className: `null ${alignments[i]}` }, "NULL")
      : element("td", { className: alignments[i], title: typeof value === "string" ? value : "" }, value);
  const body = rows.map((row) => element("tr", {}, ...row.map(cell)));
  return element("table", {}, element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...body));
}
