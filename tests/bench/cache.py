"""The column cache beside DuckDB. Run it through bin/bench.sh, which starts the servers."""

import argparse
import itertools
import json
import random
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import weblogs
from answers import DIGESTS
from pair import DUCKDB_VERSION, Pair, run_parts
from timing import Report, milliseconds, require_same_rows, same_rows, seconds_of

APPENDS_PER_SECOND = 2000
COPIES = 10
SERVER_WARM_UPS = 150
DUCKDB_TYPES = {"date": "TIMESTAMP", "integer": "INT", "long": "BIGINT", "double": "DOUBLE"}

# Each is given a number from 1 to 99, so that no two runs ask the same.
QUERIES: dict[str, Callable[[int], str]] = {
    "Count under two equality filters": lambda n: (
        f"SELECT count(*) FROM {{}} WHERE status = {weblogs.STATUSES[-1 - n % 6]} "
        f"AND method = '{weblogs.METHODS[-1 - n % 4]}'"
    ),
    "Count and sum by 50 groups": lambda n: (
        f"SELECT country, count(*), sum(bytes + {n}) FROM {{}} GROUP BY 1 ORDER BY 1"
    ),
    "Count and average by day": lambda n: (
        f"SELECT CAST(ts AS DATE), count(*), avg(latency) + {n} FROM {{}} GROUP BY 1 ORDER BY 1"
    ),
    "Top 10 of 200,000 groups": lambda n: (
        f"SELECT user_id + {n}, count(*) FROM {{}} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"
    ),
    "`count(DISTINCT)`": lambda n: f"SELECT count(DISTINCT user_id + {n}) FROM {{}}",
    "A filter that cannot be pushed, 3 columns": lambda n: (
        f"SELECT count(*) FROM {{}} WHERE (bytes + user_id) % {n + 2} = length(path) % 7"
    ),
    "`LIKE '%abc%'` on text": lambda n: (
        f"SELECT count(*) FROM {{}} WHERE message LIKE '%a{chr(97 + n % 26)}{chr(97 + n // 26)}%'"
    ),
    "An aggregate of all 11 columns": lambda n: f"SELECT {', '.join(DIGESTS.values())} + {n} FROM {{}}",
}


class Bench(Pair):
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.es: str = arguments.es
        self.report = Report()
        super().__init__(arguments.port)
        weblogs.load_into_catalog(self.trawl, self.es, arguments.documents)
        self.trawl("USE es.default_db")
        self.copy_into_duckdb(arguments.data / f"weblogs-{arguments.documents}.parquet")

    def copy_into_duckdb(self, file: Path) -> None:
        if not file.exists():
            lines = file.with_suffix(".json")
            with lines.open("w") as out:
                out.writelines(json.dumps(document) + "\n" for document in weblogs.documents(self.arguments.documents))
            types = {name: DUCKDB_TYPES.get(kind, "VARCHAR") for name, kind in weblogs.FIELDS.items()}
            self.duckdb(f"COPY (FROM read_json('{lines}', columns = {types})) TO '{file}'")
            lines.unlink()
        self.duckdb(f"CREATE TABLE weblogs AS FROM '{file}'")

    @contextmanager
    def copies(self, count: int = 1) -> Iterator[str]:
        """New indices with the same documents, of which Trawl has seen none. It gives the table's name."""
        prefix = f"copy-{time.time_ns()}"
        weblogs.call("PUT", f"{self.es}/weblogs/_settings", '{"blocks.write":true}')
        try:
            for number in range(count):
                settings = '{"settings":{"index.blocks.write":null,"index.number_of_replicas":0}}'
                weblogs.call("POST", f"{self.es}/weblogs/_clone/{prefix}-{number}", settings)
            weblogs.call("GET", f"{self.es}/_cluster/health?wait_for_status=green&timeout=300s")
            weblogs.call("PUT", f"{self.es}/weblogs/_settings", '{"blocks.write":null}')
            yield f"`{prefix}-*`" if count > 1 else f"`{prefix}-0`"
        finally:
            weblogs.call("DELETE", f"{self.es}/{prefix}-*")

    def time_both(self, query: Callable[[int], str], table: str) -> tuple[float, float]:
        """DuckDB's time and Trawl's, for one run with the same answer."""
        sql = query(random.randrange(1, 100))
        start = time.perf_counter()
        expected = self.duckdb(sql.format("weblogs"))
        middle = time.perf_counter()
        got = self.trawl(sql.format(table))
        end = time.perf_counter()
        require_same_rows(sql, got, expected)
        return middle - start, end - middle

    def time_trawl(self, query: Callable[[int], str], table: str) -> float:
        return seconds_of(lambda: self.trawl(query(random.randrange(1, 100)).format(table)))

    def warm(self) -> None:
        self.report.table(
            f"Warm queries beside DuckDB {DUCKDB_VERSION}: medians (ms)", "Query", "DuckDB", "Trawl", "Times faster"
        )
        for query in QUERIES.values():  # the server has just started, and has compiled none of its code
            for _ in range(SERVER_WARM_UPS):
                self.time_trawl(query, "weblogs")
        ratios = []
        for name, query in QUERIES.items():
            runs = [self.time_both(query, "weblogs") for _ in range(2 + 25 * self.arguments.runs)][2:]
            peer, ours = (statistics.median(times) for times in zip(*runs, strict=True))
            ratios.append(peer / ours)
            self.report.row(name, milliseconds(peer), milliseconds(ours), f"{peer / ours:.2f}")
            self.report.hold(peer / ours >= 0.5, f"half of DuckDB's speed on {name}")
        self.report.row("Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}")
        self.report.hold(statistics.geometric_mean(ratios) >= 1, "DuckDB's speed on warm queries")

    def first_uses(self) -> None:
        self.report.table("The first uses of columns (ms)", "Query", "Cache off", "First", "Second", "Third")
        for name in list(QUERIES)[1::2]:
            runs = []
            for is_on in (False, True) * 3:
                self.trawl(f"SET enable_es_cache = {is_on}")
                with self.copies() as table:
                    self.trawl(f"SELECT * FROM {table} LIMIT 1")
                    runs.append([self.time_both(QUERIES[name], table)[1] for _ in range(3 if is_on else 1)])
            (off,), on = ([min(times) for times in zip(*runs[side::2], strict=True)] for side in (0, 1))
            self.report.row(name, *map(milliseconds, (off, *on)))
            self.report.hold(on[0] <= 1.25 * off, f"a first use as fast as with no cache, for {name}")

    @contextmanager
    def appending(self, index: str) -> Iterator[None]:
        source, stop = weblogs.documents(10**8), threading.Event()

        def append() -> None:
            start = time.monotonic()
            for batch in itertools.count(1):
                weblogs.send_bulk(f"{self.es}/{index}", list(itertools.islice(source, APPENDS_PER_SECOND // 10)))
                if stop.wait(start + batch / 10 - time.monotonic()):
                    return

        writer = threading.Thread(target=append)
        writer.start()
        try:
            yield
        finally:
            stop.set()
            writer.join()

    def appends(self) -> None:
        def median_time(name: str, table: str, pause: float, runs: int) -> float:
            times = []
            for _ in range(runs):
                time.sleep(pause)
                times.append(self.time_trawl(QUERIES[name], table))
            return statistics.median(times)

        headings = ("Query", "Quiet", "Appending", "Quiet, one a second", "Appending, one a second")
        self.report.table(f"Warm queries while {APPENDS_PER_SECOND:,} documents a second come: medians (ms)", *headings)
        names, paces = list(QUERIES)[1::2], ((0, 100), (1.1, 15))
        with self.copies() as table:
            quiet = {name: [median_time(name, table, *pace) for pace in paces] for name in names}
            with self.appending(table.strip("`")):
                time.sleep(10)  # for the server to compile its way of indexing
                busy = {name: [median_time(name, table, *pace) for pace in paces] for name in names}
            weblogs.call("POST", f"{self.es}/{table.strip('`')}/_refresh")
            for name in names:
                pairs = list(zip(quiet[name], busy[name], strict=True))
                self.report.row(name, *(milliseconds(time) for pair in pairs for time in pair))
                self.report.hold(all(slow <= 3 * fast for fast, slow in pairs), f"3x the quiet time for {name}")
                sql = QUERIES[name](1).format(table)
                cached = self.trawl(sql)
                self.trawl("SET enable_es_cache = false")
                if not same_rows(cached, self.trawl(sql)):
                    sys.exit(f"A stale answer to {sql}")
                self.trawl("SET enable_es_cache = true")

    def scale(self) -> None:
        self.report.table(
            f"{COPIES} times the documents, in {COPIES} indices (ms)", "Query", "One index", "All", "Ratio"
        )
        with self.copies(COPIES) as table:
            for name, query in list(QUERIES.items())[:6]:
                one, ten = (
                    statistics.median([self.time_trawl(query, t) for _ in range(11)][2:]) for t in ("weblogs", table)
                )
                self.report.row(name, milliseconds(one), milliseconds(ten), f"{ten / one:.1f}")
                self.report.hold(ten <= COPIES * one, f"time that grows no faster than the data, for {name}")
            if self.trawl(f"SELECT sum(bytes % 7) / {COPIES} FROM {table}") != self.duckdb(
                "SELECT sum(bytes % 7) FROM weblogs"
            ):
                sys.exit(f"Wrong answer from {table}")
            held = self.trawl("SELECT sum(bytes) FROM information_schema.column_cache GROUP BY backend_id")
        pids = (file.read_text().strip() for file in self.arguments.cluster.glob("be*/be.pid"))
        peak = max(int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) for pid in pids) / 1024
        largest = float(max(held)[0]) / 2**20
        print(f"\nThe fullest cache holds {largest:.0f} of 1,024 MiB; a backend had at most {peak:.0f} MiB resident")
        self.report.hold(largest <= 1024, "the cache's budget")


if __name__ == "__main__":
    run_parts(Bench, ["warm", "first_uses", "appends", "scale"], cluster=Path, data=Path, runs=int)
