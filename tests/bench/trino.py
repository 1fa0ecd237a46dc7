"""A one-node Trino with the catalogs `bench` and `memory`, and a client for it."""

import http.client
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from timing import Rows

PORT = 29080


def pages(sql: str) -> Iterator[Rows]:
    headers = {
        "X-Trino-User": "bench",
        "X-Trino-Catalog": "bench",
        "X-Trino-Schema": "default",
        "X-Trino-Time-Zone": "UTC",
    }
    connection = http.client.HTTPConnection("127.0.0.1", PORT)
    connection.request("POST", "/v1/statement", sql, headers)
    while True:
        reply = json.load(connection.getresponse())
        if "error" in reply:
            raise RuntimeError(f"Trino: {reply['error']['message']}")
        yield [tuple(row) for row in reply.get("data", [])]
        if "nextUri" not in reply:
            return
        connection.request("GET", urlsplit(reply["nextUri"]).path, headers=headers)


def query(sql: str) -> Rows:
    return [row for page in pages(sql) for row in page]


def elasticsearch_catalog(url: str) -> str:
    es = urlsplit(url)
    return (
        f"connector.name=elasticsearch\nelasticsearch.host={es.hostname}\nelasticsearch.port={es.port}\n"
        "elasticsearch.default-schema-name=default\nelasticsearch.scroll-size=10000\n"
    )


@contextmanager
def running(prefix: Path, plugin: str, catalog: str) -> Iterator[None]:
    home = prefix / "opt" / "trino-server"
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "etc" / "catalog").mkdir(parents=True)
        (work / "plugin").mkdir()
        for name in (plugin, "memory"):
            (work / "plugin" / name).symlink_to(home / "plugin" / name)
        (work / "etc" / "config.properties").write_text(
            f"coordinator=true\nhttp-server.http.port={PORT}\ndiscovery.uri=http://127.0.0.1:{PORT}\n"
            "node.environment=bench\nnode.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\n"
        )
        (work / "etc" / "catalog" / "bench.properties").write_text(catalog)
        (work / "etc" / "catalog" / "memory.properties").write_text("connector.name=memory\n")
        java = [str(prefix / "bin" / "java"), "-Xmx6g", "-XX:+UseG1GC", "-Djdk.attach.allowAttachSelf=true"]
        command = [*java, "-Dconfig=etc/config.properties", "-cp", f"{home}/lib/*", "io.trino.server.TrinoServer"]
        with (work / "log").open("w") as log, subprocess.Popen(command, cwd=work, stdout=log, stderr=log) as server:
            try:
                wait_until_ready(server, work / "log")
                yield
            finally:
                server.kill()


def wait_until_ready(server: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + 180
    while server.poll() is None and time.monotonic() < deadline:
        try:
            # It answers before its own node offers the catalogs, which a table's scan needs.
            query("CREATE TABLE IF NOT EXISTS memory.default.ready AS SELECT 1 AS x")
            query("SELECT * FROM memory.default.ready")
            return
        except (OSError, RuntimeError, ValueError):
            time.sleep(1)
    raise SystemExit(f"Trino did not start:\n{log.read_text()[-3000:]}")
