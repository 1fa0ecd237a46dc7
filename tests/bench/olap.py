"""OLAP tables beside DuckDB. Run it through bin/bench.sh, which starts the cluster."""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tpch
from pair import DUCKDB_VERSION, Pair, mariadb_command
from timing import Report, Rows, best_time, checked, milliseconds, seconds_of

ONE_REPLICA = "PROPERTIES ('replication_num' = '1')"
KEYS_PER_LOOKUP = 200
SMALL_INSERTS = 10_000
LOOKUPS = {"l_partkey": "l_orderkey, l_quantity", "l_extendedprice": "l_orderkey, l_shipdate", "l_comment": "*"}


class Bench(Pair):
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.port: int = arguments.port
        self.data: Path = arguments.tpch
        self.cluster: Path = arguments.cluster
        self.runs: int = arguments.runs
        self.report = Report()
        self.duckdb_file = self.cluster / "tpch.duckdb"
        super().__init__(self.port, self.duckdb_file)
        self.tables = tpch.tables(self.data)

    def copy_into_duckdb(self) -> None:
        for table in self.tables:
            self.duckdb(tpch.duckdb_copy_sql(table, self.data / f"{table}.tbl"))
        self.duckdb("CHECKPOINT")

    def load_data(self, table: str, file: Path) -> None:
        sql = tpch.load_data_sql(table, file)
        subprocess.run(mariadb_command(self.port, "--local-infile=1", "-e", sql, "tpch"), check=True)

    def stream_load(self, table: str, file: Path) -> None:
        url = f"http://127.0.0.1:{self.port - 1000}/api/tpch/{table}/_stream_load"
        command = ["curl", "-sS", "--noproxy", "*", "-u", "root:", "-H", "column_separator: |", "-T", str(file), url]
        reply = json.loads(subprocess.check_output(command))
        if reply["Status"] != "Success":
            sys.exit(reply["Message"])

    def load_all(self, load: Callable[[str, Path], None]) -> None:
        for table in self.tables:
            load(table, self.data / f"{table}.tbl")

    def check_contents(self, table: str) -> None:
        measures = ["count(*)"]
        for name, kind, *_ in self.duckdb(f"DESCRIBE {table}"):
            number = {"VARCHAR": f"length({name})", "DATE": f"dayofyear({name})"}.get(kind, name)
            measures += [f"min({name})", f"max({name})", f"sum({number})"]
        sql = f"SELECT {', '.join(measures)} FROM {table}"
        checked(self.trawl, sql, self.duckdb(sql))()

    def loads(self) -> None:
        for statement in self.tables.values():
            self.duckdb(statement)
        peer_time = seconds_of(self.copy_into_duckdb)
        peer_bytes = self.duckdb_file.stat().st_size
        self.report.table("TPC-H scale 1, one replica", "Way", "Seconds", "Of DuckDB's", "MB", "Of DuckDB's")
        self.report.row(f"DuckDB {DUCKDB_VERSION}, COPY", f"{peer_time:.1f}", "", f"{peer_bytes / 1e6:.0f}", "")
        for way, load in (("Stream Load", self.stream_load), ("LOAD DATA", self.load_data)):
            self.trawl.use_empty_database("tpch")
            for statement in self.tables.values():
                self.trawl(f"{statement} {ONE_REPLICA}")
            took = seconds_of(partial(self.load_all, load))
            size = sum(path.stat().st_size for path in self.cluster.glob("be*/storage/*/*"))
            for table in self.tables:
                self.check_contents(table)
            cells = (f"{took:.1f}", f"{took / peer_time:.2f}", f"{size / 1e6:.0f}", f"{size / peer_bytes:.2f}")
            self.report.row(way, *cells)
            self.report.hold(took <= 2 * peer_time, f"2x DuckDB's time for {way}")
            self.report.hold(size <= 1.5 * peer_bytes, f"1.5x DuckDB's disk for {way}")

    def median_time(self, run: Callable[[str], Rows], queries: dict[str, Rows]) -> float:
        """Of the last of several passes over the queries. The order of their rows does not count."""
        times = []
        for sql in list(queries) * self.runs:
            start = time.perf_counter()
            rows = run(sql)
            times.append(time.perf_counter() - start)
            if sorted(rows) != queries[sql]:
                sys.exit(f"Wrong answer to {sql}")
        return statistics.median(times[-len(queries) :])

    def lookups(self) -> None:
        headings = ("Column", "Rows found", "Build", "DuckDB, indexed", "Scan", "Index", "Times faster than the scan")
        self.report.table("Lookups among the 6 million rows of lineitem (ms)", *headings)
        for column, wanted in LOOKUPS.items():
            keys = self.duckdb(f"SELECT {column} FROM lineitem USING SAMPLE {KEYS_PER_LOOKUP}")
            texts = [
                f"SELECT {wanted} FROM lineitem WHERE {column} = {self.trawl.cursor.mogrify('%s', key)}" for key in keys
            ]
            self.duckdb(f"CREATE INDEX by_{column} ON lineitem ({column})")
            queries = {sql: sorted(self.duckdb(sql)) for sql in texts}
            peer = self.median_time(self.duckdb, queries)
            scan = self.median_time(self.trawl, queries)
            build = seconds_of(partial(self.trawl, f"CREATE INDEX by_{column} ON lineitem ({column})"))
            lookup = self.median_time(self.trawl, queries)
            found = f"{statistics.median(map(len, queries.values())):.0f}"
            self.report.row(column, found, *map(milliseconds, (build, peer, scan, lookup)), f"{scan / lookup:.1f}")
            self.report.hold(scan / lookup >= 20, f"20x the scan for a lookup by {column}")

    def small_inserts(self) -> None:
        rows = [(i, random.randrange(1000), f"customer {random.randrange(100)}") for i in range(SMALL_INSERTS)]
        answer: Rows = [(SMALL_INSERTS, sum(row[1] for row in rows), max(row[2] for row in rows))]
        file = self.cluster / "small.tbl"
        file.write_text("".join(f"{key}|{amount}|{name}\n" for key, amount, name in rows))
        headings = ("Table", "One INSERT", "Scan after one load", "Scan straight after the INSERTs", "Ratio")
        self.report.table(f"{SMALL_INSERTS:,} one-row INSERTs, three replicas (ms)", *headings)
        for model in ("DUPLICATE", "PRIMARY"):
            scans = {}
            for table in ("loaded", "inserted"):
                self.trawl(f"DROP TABLE IF EXISTS {table}")
                self.trawl(f"CREATE TABLE {table} (id INT, amount INT, name STRING) {model} KEY (id)")
                scans[table] = {
                    f"SELECT count(*), sum(amount), max(name) FROM {table} WHERE id >= -{i}": answer for i in range(25)
                }
            self.load_data("loaded", file)
            insert = statistics.mean(
                seconds_of(partial(self.trawl, f"INSERT INTO inserted VALUES {row}")) for row in rows
            )
            inserted, loaded = (self.median_time(self.trawl, scans[table]) for table in ("inserted", "loaded"))
            self.report.row(model, *map(milliseconds, (insert, loaded, inserted)), f"{inserted / loaded:.2f}")
            self.report.hold(inserted <= 1.5 * loaded, f"a scan of a {model} table after small INSERTs")

    def writes(self) -> None:
        self.report.table(
            "Writes to a PRIMARY KEY table of 1.5 million orders, one replica (ms)", "Statement", "DuckDB", "Trawl"
        )
        self.duckdb(self.tables["orders"].replace("orders", "keyed", 1)[:-1] + ", PRIMARY KEY (o_orderkey))")
        self.trawl(f"{self.tables['orders'].replace('orders', 'keyed', 1)} PRIMARY KEY (o_orderkey) {ONE_REPLICA}")
        for name, sql, peer_sql in (
            ("INSERT ... SELECT", "INSERT INTO keyed SELECT * FROM orders", None),
            ("The same again, replacing every row", "INSERT INTO keyed SELECT * FROM orders", "INSERT OR REPLACE"),
            ("UPDATE of a tenth", "UPDATE keyed SET o_totalprice = o_totalprice + 1 WHERE o_custkey % 10 = 0", None),
            ("DELETE of a tenth", "DELETE FROM keyed WHERE o_custkey % 10 = 1", None),
        ):
            peer = seconds_of(partial(self.duckdb, sql.replace("INSERT", peer_sql or "INSERT")))
            self.report.row(name, milliseconds(peer), milliseconds(seconds_of(partial(self.trawl, sql))))
        one = "UPDATE keyed SET o_shippriority = 1 WHERE o_orderkey = 3"
        self.report.row(
            "UPDATE by key",
            *(milliseconds(best_time(partial(run, one), self.runs)) for run in self.engines),
        )
        self.check_contents("keyed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--cluster", type=Path, required=True)
    parser.add_argument("--trino", type=Path, required=True)
    parser.add_argument("--tpch", type=Path, required=True)
    parser.add_argument("--runs", type=int, required=True)
    arguments = parser.parse_args()
    tpch.write_if_missing(arguments.tpch, arguments.trino)
    bench = Bench(arguments)
    for suite in (bench.loads, bench.lookups, bench.small_inserts, bench.writes):
        suite()
    bench.report.finish()


if __name__ == "__main__":
    main()
