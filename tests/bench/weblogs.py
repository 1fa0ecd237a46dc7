"""Generates web-server logs, the same for a given count, and loads them into an index."""

import argparse
import json
import random
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any

Document = dict[str, Any]

FIELDS = {
    "ts": "date",
    "status": "integer",
    "bytes": "long",
    "latency": "double",
    "user_id": "long",
    "method": "keyword",
    "country": "keyword",
    "host": "keyword",
    "path": "keyword",
    "agent": "text",
    "message": "text",
}
START_SECONDS = 1_767_225_600  # 2026-01-01 UTC
SPAN_MILLIS = 30 * 86_400_000
STATUSES = [200] * 14 + [201, 204, 301, 304, 404, 500]
METHODS = ["GET"] * 6 + ["POST", "POST", "PUT", "DELETE"]
COUNTRIES = [first + second for first in "ABCDEFGHIJ" for second in "EKMRU"]
SECTIONS = ["orders", "items", "users", "carts", "search"]
AGENTS = [
    f"Mozilla/5.0 ({system}) {browser}/{release}.0"
    for system in ("X11; Linux x86_64", "Windows NT 10.0; Win64", "Macintosh; Mac OS X 14")
    for browser in ("Firefox", "Chrome", "Safari")
    for release in range(118, 128)
]
BULK_DOCUMENTS = 5000
SHARDS = 4


def documents(count: int) -> Iterator[Document]:
    rng = random.Random(count)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(3, 9))) for _ in range(5000)]
    for number in range(count):
        seconds, millis = divmod(number * SPAN_MILLIS // count + rng.randrange(1000), 1000)
        yield {
            "ts": time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(START_SECONDS + seconds)) + f".{millis:03}Z",
            "status": rng.choice(STATUSES),
            "bytes": rng.randrange(100, 1_000_000),
            "latency": round(rng.expovariate(1 / 80), 3),
            "user_id": rng.randrange(200_000),
            "method": rng.choice(METHODS),
            "country": rng.choice(COUNTRIES),
            "host": f"web-{rng.randrange(200):03}",
            "path": f"/api/{rng.choice(SECTIONS)}/{rng.randrange(40_000)}",
            "agent": rng.choice(AGENTS),
            "message": " ".join(rng.choices(words, k=12)),
        }


def call(method: str, url: str, body: str | None = None) -> Any:
    data = None if body is None else body.encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"}, method=method)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=600) as reply:
        return json.load(reply)


def document_count(index_url: str) -> int | None:
    try:
        call("GET", f"{index_url}/_settings")
    except urllib.error.HTTPError as error:
        if error.code == 404:
            return None
        raise
    call("GET", f"{index_url.rpartition('/')[0]}/_cluster/health?wait_for_status=yellow&timeout=120s")
    return int(call("GET", f"{index_url}/_count")["count"])


def send_bulk(index_url: str, batch: list[Document]) -> None:
    lines = "".join('{"index":{}}\n' + json.dumps(document, separators=(",", ":")) + "\n" for document in batch)
    if call("POST", f"{index_url}/_bulk?filter_path=errors", lines)["errors"]:
        sys.exit(f"{index_url} refused some documents")


def load(index_url: str, count: int, shards: int) -> None:
    load_documents(index_url, FIELDS, documents(count), count, shards)


def load_into_catalog(run_sql: Callable[[str], object], url: str, count: int) -> None:
    """Makes the benchmark's index, which Trawl then has as es.default_db.weblogs."""
    load(f"{url}/weblogs", count, SHARDS)
    run_sql(f"CREATE CATALOG IF NOT EXISTS es PROPERTIES ('type' = 'es', 'hosts' = '{url}')")


def load_documents(index_url: str, fields: dict[str, str], source: Iterator[Document], count: int, shards: int) -> None:
    """Builds the index, unless it already holds that many documents."""
    present = document_count(index_url)
    if present == count:
        return
    if present is not None:
        call("DELETE", index_url)
    settings = {"number_of_shards": shards, "number_of_replicas": 0, "refresh_interval": -1}
    mappings = {"properties": {name: {"type": kind} for name, kind in fields.items()}}
    call("PUT", index_url, json.dumps({"settings": settings, "mappings": mappings}))
    sent = 0
    with ThreadPoolExecutor(1) as sender:
        previous: Future[None] | None = None
        while batch := list(islice(source, BULK_DOCUMENTS)):
            if previous:
                previous.result()
            previous = sender.submit(send_bulk, index_url, batch)
            sent += len(batch)
            if count > 10 * BULK_DOCUMENTS and sent * 10 // count > (sent - len(batch)) * 10 // count:
                print(f"    {sent:,} of {count:,} documents", file=sys.stderr)
        if previous:
            previous.result()
    call("PUT", f"{index_url}/_settings", '{"refresh_interval":null}')
    call("POST", f"{index_url}/_refresh")
    call("POST", f"{index_url}/_flush")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index_url")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--shards", type=int, default=SHARDS)
    arguments = parser.parse_args()
    load(arguments.index_url, arguments.documents, arguments.shards)
