"""The TPC-H tables, as NAME.tbl and schema.sql, and the queries. Both come from Trino."""

import re
import zipfile
from pathlib import Path

import trino

# With one split, the rows come in the generator's order.
CATALOG = "connector.name=tpch\ntpch.column-naming=STANDARD\ntpch.double-type-mapping=DECIMAL\ntpch.splits-per-node=1\n"


def queries(trino_prefix: Path) -> list[str]:
    (library,) = (trino_prefix / "opt/trino-server/plugin/tpch").glob("tpch-*.jar")
    with zipfile.ZipFile(library) as archive:
        texts = [archive.read(f"io/trino/tpch/queries/q{number}.sql").decode() for number in range(1, 23)]
    # Less comments, and with Trino's decimal '0.06' written as others write it.
    return [re.sub(r"--.*|decimal '([0-9.]+)'", lambda found: found[1] or "", text) for text in texts]


def tables(folder: Path) -> dict[str, str]:
    """The statement that creates each."""
    return {line.split()[2]: line.rstrip(";") for line in (folder / "schema.sql").read_text().splitlines()}


def duckdb_copy_sql(table: str, file: Path) -> str:
    return f"COPY {table} FROM '{file}' (DELIMITER '|', HEADER false)"


def load_data_sql(table: str, file: Path) -> str:
    return f"LOAD DATA LOCAL INFILE '{file}' INTO TABLE {table} FIELDS TERMINATED BY '|'"


def write_if_missing(folder: Path, trino_prefix: Path, scale: str = "1") -> None:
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
                for page in trino.pages(f"SELECT concat_ws('|', {fields}) FROM \"sf{scale}\".{table}"):
                    file.writelines(f"{line}\n" for (line,) in page)
    schema_file.write_text("".join(statements))
