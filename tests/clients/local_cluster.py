"""A cluster of bin/local_cluster.sh for the client tests."""

import json
import os
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

BIN = Path(__file__).resolve().parents[2] / "bin"
ES = os.environ["TRAWL_TEST_ES"]
PORT = 19030


def run(*command, check=True, **options):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, timeout=120, **options)
    if check and done.returncode != 0:
        raise AssertionError(f"{command} failed: {done.stdout}{done.stderr}")
    return done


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
    def cluster(cls, action, *flags, check=True):
        return run(BIN / "local_cluster.sh", action, "--dir", cls.dir, *flags, check=check)
