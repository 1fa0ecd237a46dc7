"""The TPC-H tables at scale 1, as NAME.tbl and schema.sql, from Trino's generator."""

from pathlib import Path

import trino

# With one split, the rows come in the generator's order.
CATALOG = "connector.name=tpch\ntpch.column-naming=STANDARD\ntpch.double-type-mapping=DECIMAL\ntpch.splits-per-node=1\n"


def write_if_missing(folder: Path, trino_prefix: Path) -> None:
    schema_file = folder / "schema.sql"
    if schema_file.exists():
        return
    print(f"Writing the TPC-H tables to {folder}", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    statements = []
    with trino.running(trino_prefix, "tpch", CATALOG):
        for (table,) in trino.query("SHOW TABLES FROM sf1"):
            columns = [(name, kind) for name, kind, *_ in trino.query(f"DESCRIBE sf1.{table}")]
            definitions = ", ".join(f"{name} {kind} NOT NULL" for name, kind in columns)
            statements.append(f"CREATE TABLE {table} ({definitions});\n")
            fields = ", ".join(f"CAST({name} AS varchar)" for name, _ in columns)
            with (folder / f"{table}.tbl").open("w") as file:
                for page in trino.pages(f"SELECT concat_ws('|', {fields}) FROM sf1.{table}"):
                    file.writelines(f"{line}\n" for (line,) in page)
    schema_file.write_text("".join(statements))
