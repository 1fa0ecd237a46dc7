"""The 22 TPC-H queries beside DuckDB. Run it through bin/bench.sh, which starts the servers."""

import argparse
import datetime
import math
import random
import re
import statistics
import sys
import time
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import tpch
import weblogs
from pair import DUCKDB_VERSION, Pair
from timing import Report, Rows, milliseconds

MAPPING_TYPES = {"BIGINT": "long", "INTEGER": "integer", "DATE": "date", "VARCHAR": "keyword"}
# The other half is in OLAP tables. Most joins then have one of each.
HALF_IN_SEARCH = ("orders", "part", "supplier", "region")


def shift_dates(sql: str, days: int) -> str:
    def shifted(date: re.Match[str]) -> str:
        return str(datetime.date.fromisoformat(date[0]) + datetime.timedelta(days))

    return re.sub(r"\d{4}-\d\d-\d\d", shifted, sql)


def same_value(ours: Any, theirs: Any) -> bool:
    """DuckDB divides decimals as doubles."""
    if isinstance(theirs, float) and isinstance(ours, float | Decimal):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-8)
    return bool(ours == theirs)


def run_all(run: Callable[[str], Rows], script: str) -> tuple[float, Rows]:
    """The time and the rows of the last statement."""
    *before, query = filter(str.strip, script.split(";"))
    for statement in before:
        run(statement)
    start = time.perf_counter()
    rows = run(query)
    return time.perf_counter() - start, rows


class Bench(Pair):
    def __init__(self, arguments: argparse.Namespace, data: Path) -> None:
        self.arguments = arguments
        self.data = data
        self.queries = tpch.queries(arguments.trino)
        self.tables = tpch.tables(data)
        super().__init__(arguments.port)
        for table, statement in self.tables.items():
            self.duckdb(statement)
            self.duckdb(tpch.duckdb_copy_sql(table, data / f"{table}.tbl"))

    def load(self, table: str, clauses: str = "") -> None:
        self.trawl(f"{self.tables[table]} {clauses} PROPERTIES ('replication_num' = '1')")
        self.trawl(tpch.load_data_sql(table, self.data / f"{table}.tbl"))

    def time_query(self, script: str) -> tuple[float, float]:
        """DuckDB's best time and Trawl's. The first run is of the query as it stands; others have other dates."""
        times = []
        for days in [0, *random.sample(range(-15, 15), self.arguments.runs)]:
            sql = shift_dates(script, days)
            (peer, expected), (ours, got) = run_all(self.duckdb, sql), run_all(self.trawl, sql)
            cells = ((a, b) for one, other in zip(got, expected, strict=True) for a, b in zip(one, other, strict=True))
            if len(got) != len(expected) or not all(same_value(*pair) for pair in cells):
                sys.exit(f"Wrong answer to {sql}\n  got      {got[:3]}\n  expected {expected[:3]}")
            times.append((peer, ours))
        return min(peer for peer, _ in times), min(ours for _, ours in times)

    def on_olap_tables(self, report: Report) -> None:
        layouts = {"no clauses": "", "hashed by the first column": "DISTRIBUTED BY HASH ({})"}
        results = []
        for clauses in layouts.values():
            self.trawl.use_empty_database("queried")
            for table, statement in self.tables.items():
                self.load(table, clauses.format(statement.split()[3].lstrip("(")))
            results.append([self.time_query(script) for script in self.queries])
        headings = (heading for layout in layouts for heading in ("DuckDB", f"Trawl, {layout}", "Times faster"))
        report.table(f"TPC-H scale 1 beside DuckDB {DUCKDB_VERSION} (ms)", "Query", *headings)
        means = [[statistics.geometric_mean(times) for times in zip(*result, strict=True)] for result in results]
        for name, pairs in [*enumerate(zip(*results, strict=True), 1), ("geometric mean", means)]:
            cells = (cell for peer, ours in pairs for cell in (*map(milliseconds, (peer, ours)), f"{peer / ours:.2f}"))
            report.row(str(name), *cells)
        for layout, result, (peer, ours) in zip(layouts, results, means, strict=True):
            report.hold(ours <= peer, f"DuckDB's speed on TPC-H, {layout}")
            report.hold(all(ours <= 3 * peer for peer, ours in result), f"a third of it on each query, {layout}")

    def index(self, table: str) -> None:
        url = f"{self.arguments.es}/tpch-{table}"
        columns = self.duckdb(f"DESCRIBE {table}")
        names = [column[0] for column in columns]
        mapping = {name: MAPPING_TYPES.get(kind, "double") for name, kind, *_ in columns}
        rows = self.duckdb(f"SELECT COLUMNS(*)::VARCHAR FROM {table}")
        weblogs.load_documents(url, mapping, (dict(zip(names, row, strict=True)) for row in rows), len(rows), 2)

    def on_search_server(self, report: Report) -> None:
        report.table("TPC-H scale 0.1, with DuckDB's answers (ms)", "Tables in OpenSearch", "Geometric mean", "Slowest")
        for name, searched in (("All", tuple(self.tables)), ("Half", HALF_IN_SEARCH)):
            self.trawl.use_empty_database("queried")
            for table, statement in self.tables.items():
                if table not in searched:
                    self.load(table)
                    continue
                self.index(table)
                properties = f"('hosts' = '{self.arguments.es}', 'index' = 'tpch-{table}')"
                self.trawl(
                    f"{statement.replace('TABLE', 'EXTERNAL TABLE')} ENGINE = ELASTICSEARCH PROPERTIES {properties}"
                )
            times = [self.time_query(script)[1] for script in self.queries]
            report.row(name, milliseconds(statistics.geometric_mean(times)), milliseconds(max(times)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--trino", type=Path, required=True)
    parser.add_argument("--tpch", type=Path, required=True)
    parser.add_argument("--runs", type=int, required=True)
    parser.add_argument("--es", help="holds the tables, at scale 0.1")
    arguments = parser.parse_args()
    data = arguments.tpch / "tenth" if arguments.es else arguments.tpch
    tpch.write_if_missing(data, arguments.trino, "0.1" if arguments.es else "1")
    bench, report = Bench(arguments, data), Report()
    (bench.on_search_server if arguments.es else bench.on_olap_tables)(report)
    bench.trawl("DROP DATABASE queried")
    report.finish()


if __name__ == "__main__":
    main()
