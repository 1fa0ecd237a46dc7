"""Indexes a file of JSON lines with dynamic mapping, and compares Trawl's answers with DuckDB's on the same file.

It needs the Python packages duckdb and pymysql, a running Trawl, and a search server on which it may replace the index
`compared`.
"""

import argparse
import datetime
import gzip
import json
import math
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pymysql
import weblogs


def duckdb_expression(name: str, trawl_type: str, duckdb_types: dict[str, str]) -> str:
    """DuckDB keeps objects as structs, and guesses its own types for what dynamic mapping calls floats and dates."""
    parts = [f'"{part}"' for part in name.split(".")]
    is_in_list = len(parts) > 1 and duckdb_types[name.split(".")[0]].endswith("[]")
    value = f"[item.{'.'.join(parts[1:])} FOR item IN {parts[0]}]" if is_in_list else ".".join(parts)
    element = trawl_type.removeprefix("array<").removesuffix(">")
    cast = {"string": "VARCHAR", "datetime(3)": "TIMESTAMP", "bigint": "DOUBLE"}.get(element, element)
    coerced = f"trunc(CAST({{}} AS {cast}))::BIGINT" if element == "bigint" else f"CAST({{}} AS {cast})"
    return coerced.format(value) if element == trawl_type else f"[{coerced.format('element')} FOR element IN {value}]"


def agree(ours: Any, theirs: Any) -> bool:
    if isinstance(theirs, list | tuple):
        ours = json.loads(ours) if isinstance(ours, str) else ours
        return ours is not None and len(ours) == len(theirs) and all(map(agree, ours, theirs))
    if isinstance(theirs, datetime.datetime) and isinstance(ours, str):
        return datetime.datetime.fromisoformat(ours) == theirs
    if isinstance(theirs, float) and isinstance(ours, int | float | Decimal):
        return math.isclose(ours, theirs, rel_tol=2e-7)  # a FLOAT prints with only so many digits
    return bool(ours == theirs)


def queries(types: dict[str, str]) -> list[str]:
    def of_type(*names: str) -> list[str]:
        return [f"`{column}`" for column, kind in types.items() if kind in names and column != "line"]

    measures = "".join(f", sum({column}), min({column}), avg({column})" for column in of_type("bigint", "float"))
    keys = of_type("string", "boolean", "bigint") + [f"CAST({column} AS DATE)" for column in of_type("datetime(3)")]
    grouped = [f"SELECT {key}, count(*){measures} FROM compared GROUP BY 1 ORDER BY 1 NULLS FIRST" for key in keys]
    distinct = f"SELECT {', '.join(f'count(DISTINCT {key})' for key in keys)} FROM compared"
    return ["SELECT * FROM compared ORDER BY line", distinct, *grouped]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="JSON lines, perhaps gzipped")
    parser.add_argument("--es", default="http://127.0.0.1:9200")
    parser.add_argument("--port", type=int, default=9030)
    arguments = parser.parse_args()

    content = arguments.file.read_bytes()
    lines = (gzip.decompress(content) if arguments.file.suffix == ".gz" else content).splitlines()
    documents = [json.loads(line) | {"line": number} for number, line in enumerate(filter(bytes.strip, lines), 1)]
    index_url = f"{arguments.es}/compared"
    weblogs.call("DELETE", f"{index_url}?ignore_unavailable=true")
    weblogs.call("PUT", index_url, '{"settings":{"number_of_shards":3}}')
    weblogs.send_bulk(index_url, documents[:1])  # alone, so that it decides the mapping
    weblogs.send_bulk(index_url, documents[1:])
    weblogs.call("POST", f"{index_url}/_refresh")

    trawl = pymysql.connect(host="127.0.0.1", port=arguments.port, user="root").cursor()
    trawl.execute("DROP CATALOG IF EXISTS compared")
    trawl.execute("CREATE CATALOG compared PROPERTIES ('type' = 'es', 'hosts' = %s)", (arguments.es,))
    trawl.execute("USE compared.default_db")
    trawl.execute("DESCRIBE compared")
    types = {row[0]: row[1] for row in trawl.fetchall()}

    duck = duckdb.connect()
    duck.execute("SET TimeZone = 'UTC'")
    source = "read_json(?, sample_size = -1)"
    duck.execute(f"CREATE TABLE file AS SELECT *, row_number() OVER () AS line FROM {source}", [str(arguments.file)])
    duckdb_types = {row[0]: row[1] for row in duck.execute("DESCRIBE file").fetchall()}
    columns = [f'{duckdb_expression(name, kind, duckdb_types)} AS "{name}"' for name, kind in types.items()]
    duck.execute(f"CREATE TABLE compared AS SELECT {', '.join(columns)} FROM file")

    failed = 0
    for sql in queries(types):
        trawl.execute(sql)
        ours, theirs = trawl.fetchall(), duck.execute(sql.replace("`", '"')).fetchall()
        if not agree(ours, theirs):
            failed += 1
            pairs = (pair for a, b in zip(ours, theirs, strict=False) for pair in zip(a, b, strict=True))
            print(
                f"{sql[:200]}\n  Trawl, DuckDB: {next((p for p in pairs if not agree(*p)), (len(ours), len(theirs)))}"
            )
    trawl.execute("DROP CATALOG compared")
    print(f"{len(queries(types)) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
