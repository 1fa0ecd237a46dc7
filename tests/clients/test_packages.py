"""Trawl as it is installed, away from its checkout."""

import configparser
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import yaml
from local_cluster import BIN, BUILD, ES, HTTP_PORT, PORT, ROOT, eventually, put_document, run, sql

# Set aside for documentation, and given only to the loopback device of a network namespace that the test makes.
ELSEWHERE = "192.0.2.1"


class Installed(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, command, programs):
        """In a new folder, and with nothing on its path but the installed programs."""
        folder = Path(tempfile.mkdtemp(dir=self.dir))
        sanitizers = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
        with (folder / "out").open("w") as out:
            daemon = subprocess.Popen(
                command, cwd=folder, env=sanitizers | {"PATH": str(programs)}, stdout=out, stderr=out
            )
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)
        eventually(lambda: "is ready" in (folder / "out").read_text() or daemon.poll() is not None)
        self.assertIsNone(daemon.poll(), (folder / "out").read_text())


class Packages(Installed):
    def check_main_job(self, prefix):
        (prefix / "share" / "trawl" / "cluster.token").write_text("a token of this test's\n")
        ports = {
            "fe": f"--query_port {PORT} --http_port {HTTP_PORT}",
            "be": f"--heartbeat_service_port {PORT + 1} --be_port {PORT + 2} "
            f"--brpc_port {PORT + 3} --be_http_port {PORT + 4}",
        }
        for kind, flags in ports.items():
            unit = configparser.ConfigParser()
            unit.read_string((prefix / "lib" / "systemd" / "system" / f"trawl-{kind}.service").read_text())
            command = unit["Service"]["ExecStart"].replace("/etc/trawl", str(prefix / "share" / "trawl"))
            self.start(shlex.split(f"{command} {flags}"), prefix / "bin")
        put_document("installed", {"n": 7})
        script = f"""
            ALTER SYSTEM ADD BACKEND '127.0.0.1:{PORT + 1}';
            CREATE CATALOG search PROPERTIES ('type' = 'es', 'hosts' = '{ES}');
            CREATE DATABASE d;
            CREATE TABLE d.names AS SELECT 7 AS n, 'seven' AS name;
            SELECT name FROM search.default_db.installed JOIN d.names USING (n)"""
        self.assertEqual(sql(script), [("seven",)])
        self.assertIn("<title>Trawl", run("curl", "-sS", "--noproxy", "*", f"127.0.0.1:{HTTP_PORT}").stdout)

    def test_cmake_install(self):
        run("cmake", "--install", BUILD, "--prefix", self.dir / "prefix")
        self.check_main_job(self.dir / "prefix")

    def test_the_debian_package(self):
        run(BIN / "package.sh", self.dir)
        (package,) = self.dir.glob("trawl_*.deb")
        self.assertIn("librocksdb", run("dpkg-deb", "--field", package, "Depends").stdout)
        run("dpkg-deb", "--extract", package, self.dir / "root")
        self.check_main_job(self.dir / "root" / "usr")

    def test_the_commands_of_the_compose_file(self):
        network = f'ip link set lo up && ip address add {ELSEWHERE} dev lo && exec "$@"'
        run("unshare", "--map-root-user", "--net", "sh", "-c", network, "-", sys.executable, __file__, "OwnNetwork")


class OwnNetwork(Installed):
    """Run by the test above, where its daemons can listen on every address, and a client is not on loopback."""

    def test_the_cluster_forms_and_asks_strangers_for_a_password(self):
        services = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]
        (self.dir / "cluster_token").write_text("a token of this test's")
        (self.dir / "root_password").write_text("pw")

        def command(service):
            parts = [part.replace("/run/secrets", str(self.dir)) for part in services[service]["command"]]
            return [part.replace("fe:", f"{ELSEWHERE}:").replace("be1:", f"{ELSEWHERE}:") for part in parts]

        for service in ("fe", "be1"):
            self.start(command(service), BUILD / "bin")
            run(*services[service]["healthcheck"]["test"][1:], env={"PATH": os.defpath})
        script, *arguments = command("add-backends")
        for _ in range(2):
            run(ROOT / "docker" / script, *arguments[:3])

        def ask(host, *flags):
            done = run("mariadb", "--no-defaults", f"-h{host}", "-P9030", "-N", *flags, check=False)
            return done.stdout + done.stderr

        self.assertIn("green", ask(ELSEWHERE, "-uroot", "-ppw", "-e", "CREATE USER open; SHOW HEALTH"))
        self.assertEqual(ask("127.0.0.1", "-uopen", "-e", "SELECT 1"), "1\n")
        self.assertIn("only from loopback", ask(ELSEWHERE, "-uopen", "-e", "SELECT 1"))
        over_http = ("-u", "open:", "-H", "Host: localhost", "-d", "SELECT 1", f"{ELSEWHERE}:8030/api/query")
        self.assertIn("only from loopback", run("curl", "-sS", "--noproxy", "*", *over_http).stdout)


if __name__ == "__main__":
    unittest.main(defaultTest="Packages")
