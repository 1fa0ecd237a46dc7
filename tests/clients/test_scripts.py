"""The scripts of bin/."""

import hashlib
import os
import signal
import tarfile
import unittest

from local_cluster import BIN, PORT, ROOT, ClusterTest, eventually, run, sql


class Scripts(ClusterTest):
    def pids(self):
        return {path.parent.name: int(path.read_text()) for path in self.dir.glob("*/?e.pid")}

    def live_backends(self):
        return len(sql("SHOW BACKENDS WHERE Alive = 'true'"))

    def test_the_page_of_functions_is_up_to_date(self):
        page = (ROOT / "docs" / "functions.md").read_text()
        self.assertEqual(run(BIN / "list_functions.sh", PORT).stdout, page)

    def test_start_starts_whatever_is_down(self):
        before = self.pids()
        self.assertEqual(set(before), {"fe", "be1", "be2"})
        for name in ("fe", "be2"):
            os.kill(before[name], signal.SIGKILL)
        eventually(lambda: self.cluster("status", check=False).stdout.count("down") == 2)
        self.assertEqual(self.cluster("status", check=False).returncode, 1)
        self.cluster("start")
        self.assertEqual([name for name, pid in self.pids().items() if pid == before[name]], ["be1"])
        self.assertEqual(self.live_backends(), 2)
        self.cluster("status")

    def test_starting_twice_or_on_a_taken_port_fails(self):
        twice = run(BIN / "start_fe.sh", "--daemon", "--dir", self.dir / "fe", check=False)
        self.assertEqual(twice.returncode, 1)
        self.assertIn("already running", twice.stderr)
        taken = run(BIN / "start_fe.sh", "--daemon", "--dir", self.dir / "other", "--query_port", PORT, check=False)
        self.assertIn(f"cannot listen on 127.0.0.1:{PORT}", taken.stderr)

    def test_release_archive_must_match_its_checksum(self):
        releases = self.dir / "releases" / "0.0.0"
        releases.mkdir(parents=True)
        (self.dir / "marker").write_text("unpacked")
        environment = {
            "PATH": "/usr/bin:/bin",
            "TRAWL_CACHE_DIR": str(self.dir / "cache"),
            "TRAWL_OPENSEARCH_VERSION": "0.0.0",
            "TRAWL_OPENSEARCH_RELEASES": releases.parent.as_uri(),
        }
        for is_true in (False, True):
            for arch in ("x64", "arm64"):
                archive = releases / f"opensearch-min-0.0.0-linux-{arch}.tar.gz"
                with tarfile.open(archive, "w:gz") as tar:
                    tar.add(self.dir / "marker", "opensearch-0.0.0/marker")
                digest = hashlib.sha512(archive.read_bytes() if is_true else b"").hexdigest()
                archive.with_name(archive.name + ".sha512").write_text(f"{digest}  {archive.name}\n")
            started = run(BIN / "opensearch.sh", "start", "--port", 19600, env=environment, check=False)
            self.assertEqual("does not match its published checksum" in started.stderr, not is_true)
            self.assertEqual((self.dir / "cache" / "opensearch-0.0.0" / "marker").exists(), is_true)


class SeveralFrontends(ClusterTest):
    def test_a_running_cluster_gains_frontends_and_keeps_its_tables(self):
        sql("CREATE DATABASE d; CREATE TABLE d.t AS SELECT 1 AS k")
        self.cluster("start", "--frontends", 3)
        sql("INSERT INTO d.t VALUES (2)", PORT + 1)
        self.cluster("stop")
        self.cluster("start")
        self.assertEqual(sql("SELECT sum(k) FROM d.t", PORT + 2), [(3,)])
        self.assertEqual(sql("SHOW HEALTH", PORT + 2), [("green", "")])
        self.assertEqual(self.cluster("status").stdout.count("running"), 6)


if __name__ == "__main__":
    unittest.main()
