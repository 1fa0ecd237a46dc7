"""Each kind of statement, once, small and large. Run it through bin/bench.sh, which starts the servers."""

import argparse
import http.client
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import tpch
import weblogs
from pair import Pair, Trawl, mariadb_command, run_parts
from timing import Report, milliseconds, require_same_rows, seconds_of

TABLES = 10_000
SMALL_ROWS = 1000


def over(expression: str) -> str:
    return f"SELECT count(x), min(x), max(x) FROM (SELECT {expression} AS x FROM {{0}}) t"


def grouped(aggregate: str) -> str:
    return over(aggregate).replace("{0}", "{0} GROUP BY o_orderpriority, o_orderdate")


# Trawl's text, and DuckDB's where that differs. Each reads the orders.
QUERIES: dict[str, tuple[str, ...]] = {
    "All rows to the client": ("SELECT * FROM {0} ORDER BY o_orderkey",),
    "Sort by a number": ("SELECT o_orderkey FROM {0} ORDER BY o_totalprice, o_orderkey LIMIT 1 OFFSET {1}",),
    "Sort by strings": ("SELECT o_orderkey FROM {0} ORDER BY o_clerk, o_comment, o_orderkey LIMIT 1 OFFSET {1}",),
    "`rank` by partition": (over("rank() OVER (PARTITION BY o_custkey ORDER BY o_totalprice)"),),
    "A running sum": (over("sum(o_totalprice) OVER (ORDER BY o_orderkey)"),),
    "A moving maximum": (over("max(o_totalprice) OVER (PARTITION BY o_clerk ORDER BY o_orderkey ROWS 9 PRECEDING)"),),
    "`lag`": (over("lag(o_orderdate) OVER (PARTITION BY o_custkey ORDER BY o_orderkey)"),),
    "`CUBE`": (
        over("sum(o_totalprice)").replace("{0}", "{0} GROUP BY CUBE (o_clerk, o_orderstatus, o_orderpriority)"),
    ),
    "`UNION`": ("SELECT count(*) FROM (SELECT o_orderkey FROM {0} UNION SELECT o_custkey FROM {0}) t",),
    "`EXCEPT`": ("SELECT count(*) FROM (SELECT o_orderkey FROM {0} EXCEPT SELECT o_custkey FROM {0}) t",),
    "Groups by a string": ("SELECT count(DISTINCT o_comment) FROM {0}",),
    "`UNNEST`": ("SELECT count(*), max(word) FROM {0}, UNNEST(split(o_comment, ' ')) u(word)",),
    "`stddev`": (grouped("round(stddev_pop(o_custkey), 3)"),),
    "`median`": (grouped("median(o_custkey)"),),
    "`string_agg`": (grouped("string_agg(o_clerk, ',' ORDER BY o_orderkey)"),),
    "`max_by`": (grouped("max_by(o_clerk, o_orderkey)"),),
    "`approx_count_distinct`": ("SELECT CAST(approx_count_distinct(o_orderkey) / count(*) AS INT) FROM {0}",),
    "Strings": (over("concat(upper(substring(o_comment, 3, 9)), replace(o_clerk, '0', ''))"),),
    "Regular expressions": (over("regexp_extract(o_comment, '([a-z]+)ly ', 1)"),),
    "Dates": (over("year(o_orderdate) + month(date_trunc('quarter', o_orderdate + INTERVAL 40 DAY))"),),
    "Dates as text": (over("date_format(o_orderdate, '%d.%m.%Y')"), over("strftime(o_orderdate, '%d.%m.%Y')")),
    "Maths": (over("round(sqrt(o_totalprice) + ln(o_custkey), 2)"),),
    "Conditionals": (
        over("CASE WHEN o_totalprice > 150000 THEN o_custkey ELSE coalesce(nullif(o_shippriority, 0), -1) END"),
    ),
    "JSON": (over("json_object('a', o_custkey, 'b', o_clerk)->>'$.b'"),),
    "Arrays": (
        over("array_sort([o_custkey, o_orderkey, 70000])[2]"),
        over("list_sort([o_custkey, o_orderkey, 70000])[2]"),
    ),
    "Hashes": (over("md5(o_comment)"),),
}


def median_time(work: Callable[[], object], runs: int) -> float:
    return statistics.median(seconds_of(work) for _ in range(runs))


class Bench(Pair):
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.report = Report()
        super().__init__(arguments.port)
        self.trawl.use_empty_database("features")

    def queries(self) -> None:
        tpch.write_if_missing(self.arguments.tpch, self.arguments.trino)
        file = self.arguments.tpch / "orders.tbl"
        for run in self.engines:
            run(tpch.tables(self.arguments.tpch)["orders"])
        self.trawl(tpch.load_data_sql("orders", file))
        self.duckdb(tpch.duckdb_copy_sql("orders", file))
        for run in self.engines:
            run(f"CREATE TABLE few AS SELECT * FROM orders ORDER BY o_orderkey LIMIT {SMALL_ROWS}")
        sizes = {"few": SMALL_ROWS, "orders": self.trawl("SELECT count(*) FROM orders")[0][0]}
        headings = (f"{engine}, {rows:,} rows" for rows in sizes.values() for engine in ("DuckDB", "Trawl"))
        self.report.table("Other queries (ms)", "Kind", *headings, "Times faster")
        for name, texts in QUERIES.items():
            times: list[float] = []
            for table, rows in sizes.items():
                ours, theirs = (text.format(table, rows // 2) for text in (texts[0], texts[-1]))
                require_same_rows(ours, self.trawl(ours), self.duckdb(theirs))
                times += (median_time(partial(self.duckdb, theirs), 3), median_time(partial(self.trawl, ours), 3))
            self.report.row(name, *map(milliseconds, times), f"{times[2] / times[3]:.2f}")

    def exports(self) -> None:
        """Of the tables that `queries` has made."""
        port = self.arguments.port
        curl = ["curl", "-sSf", "--noproxy", "*", "-u", "root:", f"127.0.0.1:{port - 1000}/api/query", "--url-query"]
        commands = {
            "`mariadb --quick`": mariadb_command(port, "--quick", "-e"),
            "curl, as CSV": [*curl, "format=csv", "-d"],
            "curl, as JSON lines": [*curl, "format=jsonl", "-d"],
        }

        def export(command: list[str], table: str, rows: int) -> None:
            with subprocess.Popen([*command, f"SELECT * FROM features.{table}"], stdout=subprocess.PIPE) as client:
                lines = int(subprocess.check_output(["wc", "-l"], stdin=client.stdout))
            if client.returncode != 0 or lines not in (rows, rows + 1):
                sys.exit(f"{command} gave {lines} lines for {rows} rows")

        sizes = {table: self.trawl(f"SELECT count(*) FROM {table}")[0][0] for table in ("few", "orders")}
        self.report.table("Exports, with the client's start (ms)", "Client", *(f"{n:,} rows" for n in sizes.values()))
        for name, command in commands.items():
            times = (median_time(partial(export, command, *size), 3) for size in sizes.items())
            self.report.row(name, *map(milliseconds, times))

    def tables(self) -> None:
        self.report.table(f"With {TABLES:,} tables (ms)", "Statement", "Among the first 100", "Among the last 100")
        steps = {
            "`CREATE TABLE`": "CREATE TABLE t{} (k INT, v STRING) DISTRIBUTED BY HASH (k) BUCKETS 1",
            "`INSERT`": "INSERT INTO t{} VALUES (1, 'one')",
            "`SELECT`": "SELECT * FROM t{}",
            "`ALTER TABLE`": "ALTER TABLE t{} ADD COLUMN w INT",
            "`SHOW TABLES LIKE`": "SHOW TABLES LIKE 't{}'",
            "One table's columns, in `information_schema`": (
                "SELECT * FROM information_schema.columns WHERE table_schema = 'features' AND table_name = 't{}'"
            ),
        }

        def time_steps(first: int) -> list[float]:
            return [
                statistics.median(seconds_of(partial(self.trawl, sql.format(n))) for n in range(first, first + 100))
                for sql in steps.values()
            ]

        early = time_steps(0)
        for number in range(100, TABLES - 100):
            self.trawl(steps["`CREATE TABLE`"].format(number))
        for name, *times in zip(steps, early, time_steps(TABLES - 100), strict=True):
            self.report.row(name, *map(milliseconds, times))
        all_columns = partial(self.trawl, "SELECT * FROM information_schema.columns")
        self.report.row("All columns there", "", milliseconds(median_time(all_columns, 3)))
        self.report.row("`DROP DATABASE`", "", milliseconds(seconds_of(partial(self.trawl, "DROP DATABASE features"))))

    def throughput(self, clients: int, query: Callable[[], str]) -> float:
        seconds = 4

        def count_queries(_: int) -> int:
            run, count, end = Trawl(self.arguments.port), 0, time.monotonic() + seconds
            while time.monotonic() < end:
                run(query())
                count += 1
            return count

        start = time.monotonic()
        with ThreadPoolExecutor(clients) as pool:
            return sum(pool.map(count_queries, range(clients))) / (time.monotonic() - start)

    def latency(self) -> None:
        es = self.arguments.es
        weblogs.load_into_catalog(self.trawl, es, self.arguments.documents)
        server = http.client.HTTPConnection(urlsplit(es).netloc)
        table = "es.default_db.weblogs"

        def search() -> None:
            body = {"query": {"term": {"user_id": random.randrange(200_000)}}, "size": 100}
            server.request("POST", "/weblogs/_search", json.dumps(body), {"Content-Type": "application/json"})
            server.getresponse().read()

        queries: dict[str, Callable[[], str]] = {
            "A lookup by key in the index": lambda: (
                f"SELECT * FROM {table} WHERE user_id = {random.randrange(200_000)}"
            ),
            "A warm aggregate of the index": lambda: (
                f"SELECT country, sum(bytes % {random.randrange(2, 99)}) FROM {table} GROUP BY 1"
            ),
        }

        def lookup() -> None:
            self.trawl(queries["A lookup by key in the index"]())

        for warm_up in (search, lookup):
            median_time(warm_up, 3000)
        bare, ours, one = (
            median_time(search, 3000),
            median_time(lookup, 3000),
            median_time(lambda: self.trawl("SELECT 1"), 3000),
        )
        self.report.table("Small statements: medians (ms)", "`SELECT 1`", "A lookup by key", "The bare HTTP request")
        self.report.row(*map(milliseconds, (one, ours, bare)))
        self.report.hold(one < 0.0002, "0.2 ms for SELECT 1")
        self.report.hold(ours - bare <= 0.003, "3 ms over the bare request for a lookup")

        self.report.table("Queries a second", "Query", "4 clients", "32 clients")
        for name, query in queries.items():
            few, many = [self.throughput(clients, query) for clients in (4, 4, 32)][1:]
            self.report.row(name, f"{few:,.0f}", f"{many:,.0f}")
            self.report.hold(many >= few, f"as many queries from 32 clients as from 4: {name}")


if __name__ == "__main__":
    run_parts(Bench, ["latency", "queries", "exports", "tables"], trino=Path, tpch=Path)
