"""A cluster of bin/local_cluster.sh for the client tests."""

import json
import os
import subprocess
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

import pymysql

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "bin"
BUILD = Path(os.environ.get("TRAWL_BUILD_DIR", ROOT / "build" / "release"))
ES = os.environ["TRAWL_TEST_ES"]
PORT = 19030
HTTP_PORT = PORT - 1000
URL = f"http://127.0.0.1:{HTTP_PORT}"


def run(*command, check=True, **options):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, timeout=300, **options)
    if check and done.returncode != 0:
        raise AssertionError(f"{command} failed: {done.stdout}{done.stderr}")
    return done


def sql(script, port=PORT, user="root", **options):
    """The rows of its last statement."""
    options |= {"client_flag": pymysql.constants.CLIENT.MULTI_STATEMENTS, "autocommit": True}
    with pymysql.connect(host="127.0.0.1", port=port, user=user, **options) as connection:
        cursor = connection.cursor()
        cursor.execute(script)
        while cursor.nextset():
            pass
        return list(cursor.fetchall())


def eventually(condition):
    """What it gives once that is true. The limit is only there to end a test that has failed."""
    deadline = time.monotonic() + 60
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("It never came true")
        time.sleep(0.05)
    return result


def put_document(index, document):
    body = json.dumps(document).encode()
    request = urllib.request.Request(f"{ES}/{index}/_doc/1?refresh=true", body, {"Content-Type": "application/json"})
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


class ClusterTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.dir = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.addClassCleanup(cls.cluster, "stop")
        cls.cluster("start", "--backends", 2, "--port", PORT)

    @classmethod
    def restart_frontend(cls, *flags):
        run(BIN / "stop_fe.sh", "--dir", cls.dir / "fe")
        ports = ("--query_port", PORT, "--http_port", HTTP_PORT)
        run(BIN / "start_fe.sh", "--daemon", "--dir", cls.dir / "fe", *ports, *flags)

    @classmethod
    def turn_tls_on(cls, *flags):
        """It gives the certificate, which signs itself."""
        certificate, key = cls.dir / "certificate.pem", cls.dir / "key.pem"
        names = ("-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1")
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, "-keyout", key, "-out", certificate)
        cls.restart_frontend("--tls_certificate_file", certificate, "--tls_key_file", key, *flags)
        return certificate

    @classmethod
    def cluster(cls, action, *flags, check=True):
        return run(BIN / "local_cluster.sh", action, "--dir", cls.dir, *flags, check=check)
