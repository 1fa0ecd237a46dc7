import { quoteName, records } from "./api.js";
import { element, errorText, faint } from "./dom.js";

/**
 * A node of the tree, which asks for its children each time it is opened.
 * @type {(label: import("./dom.js").Child[], children: () => Promise<Node[]>, open?: boolean) => Node}
 */
function branch(label, children, open = false) {
  const summary = element("summary", {}, ...label);
  const node = element("details", { open }, summary);
  node.ontoggle = async () => {
    if (node.open) node.replaceChildren(summary, ...(await children().catch((error) => [errorText(error)])));
  };
  return node;
}

/** @param {string} sql */
const firstColumn = async (sql) => (await records(sql)).map((row) => Object.values(row)[0]);

/** @type {(name: string[], write: (sql: string) => void) => Node} */
function tableBranch(name, write) {
  const shortest = quoteName(...(name[0] === "default_catalog" ? name.slice(1) : name));
  const select = element("button", { onclick: () => write(`SELECT * FROM ${shortest} LIMIT 100`) }, "select");
  const columns = () => records(`DESCRIBE ${quoteName(...name)}`);
  return branch([name[2], select], async () =>
    (await columns()).map((column) => element("div", {}, `${column.Field} `, faint(column.Type))),
  );
}

/**
 * Catalogs, databases, tables and columns. `write` puts a statement into the editor.
 * @type {(write: (sql: string) => void) => Promise<Node[]>}
 */
export async function schemaTree(write) {
  /** @type {(catalog: string, database: string) => Promise<Node[]>} */
  const tables = async (catalog, database) =>
    (await firstColumn(`SHOW TABLES FROM ${quoteName(catalog, database)}`)).map((table) =>
      tableBranch([catalog, database, table], write),
    );
  /** @param {string} catalog */
  const databases = async (catalog) =>
    (await firstColumn(`SHOW DATABASES FROM ${quoteName(catalog)}`)).map((database) =>
      branch([database], () => tables(catalog, database)),
    );
  return (await firstColumn("SHOW CATALOGS")).map((catalog, i) => branch([catalog], () => databases(catalog), i === 0));
}
