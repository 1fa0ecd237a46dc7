"""Stopping queries, long statements, and spilling. Run it through bin/bench.sh, which starts the servers."""

import argparse
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import weblogs
from pair import Trawl, mariadb_command, run_parts
from timing import Report, Rows, best_times, checked, milliseconds, seconds_of

SLOW_SCAN = "SELECT max(md5(repeat(message, 500))) FROM es.default_db.weblogs"
SPILL_ROWS = 8_000_000
SPILL_LIMIT = 32 << 20


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.es: str = arguments.es
        self.port: int = arguments.port
        self.cluster: Path = arguments.cluster
        self.report = Report()
        self.trawl = Trawl(self.port)
        weblogs.load_into_catalog(self.trawl, self.es, arguments.documents)
        self.trawl.use_empty_database("overload")
        self.trawl("CREATE TABLE d (n INT)")
        self.trawl("INSERT INTO d VALUES " + ",".join(f"({n})" for n in range(1000)))

    def backend_ticks(self) -> int:
        pids = (file.read_text().strip() for file in self.cluster.glob("be*/be.pid"))
        return sum(sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) for pid in pids)

    def open_contexts(self) -> int:
        nodes = weblogs.call("GET", f"{self.es}/_nodes/stats/indices/search")["nodes"]
        return sum(node["indices"]["search"]["open_contexts"] for node in nodes.values())

    def seconds_until_quiet(self, since: float) -> float:
        """Until the end of a tenth of a second with no context open, in which the backends did next to nothing."""
        while True:
            ticks, contexts = self.backend_ticks(), self.open_contexts()
            time.sleep(0.1)
            if contexts == 0 and self.backend_ticks() - ticks <= 1:
                return time.monotonic() - since

    def stops(self) -> None:
        def kill_query(_: subprocess.Popen[bytes]) -> None:
            self.trawl(f"KILL QUERY {self.trawl('''SHOW PROCESSLIST WHERE Info LIKE 'SELECT max%' ''')[0][0]}")

        def kill_frontend(_: subprocess.Popen[bytes]) -> None:
            os.kill(int((self.cluster / "fe/fe.pid").read_text()), signal.SIGKILL)

        ways: dict[str, Callable[[subprocess.Popen[bytes]], None]] = {
            "`KILL QUERY`": kill_query,
            "Ctrl-C": lambda client: client.send_signal(signal.SIGINT),
            "`query_timeout`": lambda _: None,
            "The client is killed": lambda client: client.kill(),
            "The frontend is killed": kill_frontend,
        }
        self.report.table("From a stop until the backends are idle and no context is open (ms)", "Stop", "Time")
        for name, stop in ways.items():
            setup = f"SET enable_es_cache = false, query_timeout = {3 if 'timeout' in name else 0}"
            command = mariadb_command(self.port, f"-e{setup};{SLOW_SCAN}")
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as client:
                time.sleep(2.9)
                if self.open_contexts() == 0:
                    sys.exit("The scan was not under way")
                since = time.monotonic()
                stop(client)
                seconds = self.seconds_until_quiet(since)
            self.report.row(name, milliseconds(seconds))
            self.report.hold(seconds <= 2, f"a stop within two seconds, for {name}")
        restart: list[Path | str] = [Path(__file__).parents[2] / "bin/local_cluster.sh", "start", "--dir", self.cluster]
        subprocess.run(restart, check=True, stdout=subprocess.DEVNULL)

    def long_statements(self) -> None:
        shapes: dict[str, tuple[int, Callable[[str, int], str]]] = {
            "`IN`": (100_000, lambda column, count: f"{column} IN ({','.join(str(-n) for n in range(1, count + 1))})"),
            "`OR`": (10_000, lambda column, count: " OR ".join(f"{column} = {-n}" for n in range(1, count + 1))),
            "`AND` of `!=`": (
                10_000,
                lambda column, count: "NOT (" + " AND ".join(f"{column} != {-n}" for n in range(1, count + 1)) + ")",
            ),
            "`OR` of ranges": (
                10_000,
                lambda column, count: " OR ".join(
                    f"{column} BETWEEN {-3 * n - 2} AND {-3 * n - 1}" for n in range(count)
                ),
            ),
        }
        self.trawl("SET enable_es_cache = false")
        self.report.table("Long filters (ms)", "Filter", "Table", "Terms", "A tenth of them", "All", "Ratio")
        for name, (count, shape) in shapes.items():
            for kind, table, column in (("OLAP", "d", "n"), ("Elasticsearch", "es.default_db.weblogs", "bytes")):
                runs = (
                    checked(self.trawl, f"SELECT count(*) FROM {table} WHERE {shape(column, terms)}", [(0,)])
                    for terms in (count // 10, count)
                )
                tenth, whole = best_times(list(runs), 1)
                self.report.row(name, kind, f"{count:,}", *map(milliseconds, (tenth, whole)), f"{whole / tenth:.1f}")
                self.report.hold(whole <= 15 * tenth, f"linear time for {name} on {kind}")

    def spills(self) -> None:
        self.trawl(
            "CREATE TABLE t PROPERTIES ('replication_num' = '1') AS SELECT k, concat(md5(k), md5(-k - 1)) AS s FROM "
            f"(SELECT (a.n * 1000 + b.n) * 1000 + c.n AS k FROM d a, d b, d c WHERE a.n < {SPILL_ROWS // 10**6}) n"
        )
        total = SPILL_ROWS * (SPILL_ROWS - 1) // 2
        queries: dict[str, tuple[str, Rows]] = {
            "`GROUP BY`": ("SELECT count(*), sum(k) FROM (SELECT max(k) k FROM t GROUP BY s) g", [(SPILL_ROWS, total)]),
            "Join": ("SELECT count(*), sum(b.k) FROM t a JOIN t b USING (s)", [(SPILL_ROWS, total)]),
            "Sort": (f"SELECT s FROM t ORDER BY s LIMIT 1 OFFSET {SPILL_ROWS - 1}", self.trawl("SELECT max(s) FROM t")),
        }
        self.report.table("Spilling (ms)", "Query", "In memory", f"Within {SPILL_LIMIT >> 20} MiB")
        for name, (sql, expected) in queries.items():
            times = []
            for limit in (0, SPILL_LIMIT):
                self.trawl(f"SET query_mem_limit = {limit}")
                times.append(min(map(seconds_of, [checked(self.trawl, sql, expected)] * 2)))
            self.report.row(name, *map(milliseconds, times))
        self.trawl("DROP TABLE t")


if __name__ == "__main__":
    run_parts(Bench, ["long_statements", "spills", "stops"], cluster=Path)
