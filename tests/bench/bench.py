"""The benchmark's suites over OpenSearch. Run it through bin/bench.sh, which starts the servers."""

import argparse
import datetime
import json
import os
import random
import statistics
import sys
import time
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

import pymysql
import starrocks_replay
import trino
import weblogs
from answers import Answers
from timing import Report, Rows, best_times, checked, milliseconds

DAYS = 365


def row_widths(run: Callable[[str], Rows], sql: str) -> Rows:
    return [(len(row),) for row in run(sql)]


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.es: str = arguments.es
        self.documents: int = arguments.documents
        self.runs: int = arguments.runs
        self.arguments = arguments
        self.report = Report()
        self.connection = pymysql.connect(host="127.0.0.1", port=arguments.port, user="root")
        weblogs.load_into_catalog(self.trawl, self.es, self.documents)
        weblogs.call("PUT", f"{self.es}/weblogs/_settings", '{"index.requests.cache.enable":false}')
        self.trawl("USE es.default_db")
        self.trawl("SET enable_es_cache = false")

    @cached_property
    def answers(self) -> Answers:
        return Answers(self.documents)

    def trawl(self, sql: str) -> Rows:
        with self.connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def scan(self) -> None:
        self.report.table("Scans, nothing pushed (ms)", "Columns", "StarRocks' requests alone", "Trawl", "Times faster")
        self.trawl("SET enable_es_pushdown = false")
        for query in self.answers.scans():
            replay = partial(starrocks_replay.replay, self.es, "weblogs", weblogs.SHARDS, query.fields, self.documents)
            peer, ours = best_times([replay, checked(self.trawl, query.sql, query.answer)], self.runs)
            self.report.row(query.name, milliseconds(peer), milliseconds(ours), f"{peer / ours:.1f}")
            self.report.hold(peer / ours >= 2, f"2x the replay on {query.name}")
        self.trawl("SET enable_es_pushdown = true")

    def queries(self) -> None:
        queries = self.answers.queries()
        ratios = []
        with trino.running(self.arguments.trino, "elasticsearch", trino.elasticsearch_catalog(self.es)):
            self.report.table("Queries, no cache (ms)", "Query", "Trino 434", "Trawl", "Times faster")
            for query in queries:
                if query.answer:
                    contenders = [checked(run, query.sql, query.answer) for run in (trino.query, self.trawl)]
                else:  # any ten rows will do
                    shapes = [partial(row_widths, run) for run in (trino.query, self.trawl)]
                    contenders = [checked(shape, query.sql, [(len(weblogs.FIELDS),)] * 10) for shape in shapes]
                peer, ours = best_times(contenders, self.runs)
                ratios.append(peer / ours)
                self.report.row(query.name, milliseconds(peer), milliseconds(ours), f"{peer / ours:.1f}")
                self.report.hold(peer / ours >= 2, f"2x Trino on {query.name}")
        self.report.row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}")
        self.report.hold(statistics.geometric_mean(ratios) >= 20, "20x Trino by geometric mean")

    def joins(self) -> None:
        users = random.sample(sorted(self.answers.users), 100)
        documents = sum(self.answers.users[user] for user in users)
        answer: Rows = [(documents, sum(self.answers.user_bytes[user] for user in users))]
        sql = "SELECT count(*), sum(bytes) FROM weblogs JOIN {} ON user_id = id"
        ours_table, peer_table = "default_catalog.joins.watched", "memory.default.watched"
        self.trawl("CREATE DATABASE default_catalog.joins")
        with trino.running(self.arguments.trino, "elasticsearch", trino.elasticsearch_catalog(self.es)):
            contenders = []
            for run, table in ((trino.query, peer_table), (self.trawl, ours_table)):
                run(f"CREATE TABLE {table} (id BIGINT)")
                run(f"INSERT INTO {table} VALUES " + ", ".join(f"({user})" for user in users))
                contenders.append(checked(run, sql.format(table), answer))
            peer, ours = best_times(contenders, self.runs)
        self.report.table("Joins (ms)", "Join", "Documents that match", "Trino 434", "Trawl", "Times faster")
        self.report.row("100 keys", f"{documents:,}", milliseconds(peer), milliseconds(ours), f"{peer / ours:.1f}")
        self.report.hold(peer / ours >= 20, "20x Trino on a join with 100 keys")

    def create_index(self, name: str, fields: int, day: datetime.date) -> None:
        properties = {f"f{i}": {"type": "keyword" if i % 2 else "long"} for i in range(fields)} | {
            "ts": {"type": "date"}
        }
        settings = {"number_of_replicas": 0, "mapping.total_fields.limit": 5000, "requests.cache.enable": False}
        weblogs.call(
            "PUT", f"{self.es}/{name}", json.dumps({"settings": settings, "mappings": {"properties": properties}})
        )
        weblogs.send_bulk(f"{self.es}/{name}", [{"ts": f"{day}T{i % 24:02}:00:00Z", "f0": i} for i in range(100)])
        weblogs.call("POST", f"{self.es}/{name}/_refresh")

    def metadata(self) -> None:
        first_day = datetime.date(2025, 1, 1)
        weblogs.call("DELETE", f"{self.es}/daily-*,fields-*")
        for day in (first_day + datetime.timedelta(days) for days in range(DAYS)):
            self.create_index(f"daily-{day}", 200, day)
        for fields in (10, 2000):
            self.create_index(f"fields-{fields}", fields, first_day)

        self.report.table("Wide metadata (ms)", "Case", "Compared with", "That", "Trawl", "Ratio")
        one_day = {"range": {"ts": {"gte": "2025-06-01", "lt": "2025-06-02"}}}
        search = json.dumps({"size": 0, "query": one_day, "aggs": {"total": {"sum": {"field": "f0"}}}})
        sql = "SELECT count(*), sum(f0) FROM `daily-*` WHERE ts >= '2025-06-01' AND ts < '2025-06-02'"
        own_search = partial(weblogs.call, "POST", f"{self.es}/daily-*/_search", search)
        own, ours = best_times([own_search, checked(self.trawl, sql, [(100, 4950)])], self.runs)
        case = f"one day of {DAYS} indices"
        self.report.row(case, "the server's own search", milliseconds(own), milliseconds(ours), f"{ours / own:.1f}")
        self.report.hold(ours / own <= 4, "4x the server's own search of a pattern")

        lookups = [checked(self.trawl, f"SELECT f0 FROM `fields-{n}` WHERE f0 = 7", [(7,)]) for n in (10, 2000)]
        narrow, wide = best_times(lookups, self.runs)
        self.report.row("2,000 fields", "10 fields", milliseconds(narrow), milliseconds(wide), f"{wide / narrow:.1f}")
        self.report.hold(wide / narrow <= 1.5, "a wide index as fast as a narrow one")
        weblogs.call("DELETE", f"{self.es}/daily-*,fields-*")

    def cores(self) -> None:
        def idle_seconds() -> float:
            return int(Path("/proc/stat").read_text().split()[4]) / os.sysconf("SC_CLK_TCK")

        answers = Answers(self.documents // weblogs.SHARDS)
        weblogs.load(f"{self.es}/one-shard", answers.count, 1)
        cores = os.cpu_count() or 1
        self.report.table(
            f"Scans of one shard of {answers.count:,} documents", "Columns", "ms", f"Busy cores of {cores}"
        )
        self.trawl("SET enable_es_pushdown = false")
        for query in answers.scans():
            scan = checked(self.trawl, query.sql.replace("weblogs", "`one-shard`"), query.answer)
            scan()
            idle, start = idle_seconds(), time.perf_counter()
            (best,) = best_times([scan], self.runs)
            busy = cores - (idle_seconds() - idle) / (time.perf_counter() - start)
            self.report.row(query.name, milliseconds(best), f"{busy:.1f}")
            self.report.hold(busy >= 0.75 * cores, f"every core on one shard's {query.name}")
        self.trawl("SET enable_es_pushdown = true")

    def resident_megabytes(self) -> dict[str, float]:
        sizes = {}
        for pid_file in sorted(self.arguments.cluster.glob("*/?e.pid")):
            pages = Path(f"/proc/{pid_file.read_text().strip()}/statm").read_text().split()[1]
            sizes[pid_file.parent.name] = int(pages) * 4096 / 1e6
        return sizes

    def streaming(self) -> None:
        samples = []
        rows = 0
        with self.connection.cursor(pymysql.cursors.SSCursor) as cursor:
            cursor.execute("SELECT * FROM weblogs")
            while batch := cursor.fetchmany(self.documents // 200):
                rows += len(batch)
                time.sleep(0.05)
                samples.append(self.resident_megabytes())
        if rows != self.documents:
            sys.exit(f"SELECT * gave {rows} rows")
        self.report.table("`SELECT *` to a slow client: most resident MB by quarter", "Daemon", "1", "2", "3", "4")
        for name in samples[0]:
            peaks = [max(sample[name] for sample in samples[first : first + 50]) for first in range(0, 200, 50)]
            self.report.row(name, *(f"{peak:.0f}" for peak in peaks))
            self.report.hold(max(peaks) <= peaks[0] + 32, f"flat memory in {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+")
    parser.add_argument("--es", required=True)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--cluster", type=Path, required=True)
    parser.add_argument("--trino", type=Path)
    parser.add_argument("--documents", type=int, required=True)
    parser.add_argument("--runs", type=int, required=True)
    arguments = parser.parse_args()
    bench = Bench(arguments)
    for suite in arguments.suites:
        getattr(bench, suite)()
    bench.report.finish()


if __name__ == "__main__":
    main()
