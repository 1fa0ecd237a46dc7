"""The query endpoint, health, metrics and logs, through curl."""

import csv
import io
import json
import unittest

from local_cluster import HTTP_PORT, URL, ClusterTest, eventually, run, sql
from prometheus_client.parser import text_string_to_metric_families

BACKEND_URL = f"http://127.0.0.1:{HTTP_PORT + 20}"
NUMBERS = "UNNEST(array_generate(1, 300000)) AS u(n)"


def curl(url, *flags, body=None):
    """The exit status, the HTTP status and the body."""
    done = run("curl", "-sS", "--noproxy", "*", "-w", "%{http_code}", *flags, url, input=body, check=False)
    return done.returncode, int(done.stdout[-3:]), done.stdout[:-3]


def query(text, parameters="", *flags, account="root:", url=URL):
    return curl(f"{url}/api/query?{parameters}", "-u", account, "--data-binary", "@-", *flags, body=text)


def metrics(url):
    families = text_string_to_metric_families(curl(f"{url}/metrics")[2])
    return {sample.name: sample.value for family in families for sample in family.samples}


class Http(ClusterTest):
    def assert_refused(self, answer, status, message):
        self.assertEqual(answer[1], status, answer)
        self.assertIn(message, json.loads(answer[2])["error"]["message"])

    def test_rows_are_json_lines(self):
        text = "SET @a = 'é\"'; SELECT @a AS a, 1.50 AS b, NULL AS c, from_unixtime(0) AS d, [1, 2] AS e, TRUE AS f;"
        row = '{"a":"é\\"","b":1.50,"c":null,"d":"1970-01-01 01:00:00","e":[1,2],"f":true}\n'
        self.assertEqual(query(text, "time_zone=%2B01:00"), (0, 200, row))
        self.assertEqual(query("\ufeffSELECT 1 AS a\r\n"), (0, 200, '{"a":1}\n'))
        self.assertIn(
            "X-Trawl-Affected-Rows: 2",
            query("CREATE DATABASE w; CREATE TABLE w.t (k INT); INSERT INTO w.t VALUES (1), (2)", "", "-i")[2],
        )
        self.assertEqual(query("SELECT sum(k) AS k FROM t", "database=w")[2], '{"k":3}\n')

    def test_text_stays_text_in_a_csv(self):
        text = "SELECT '=1+1' AS `@a`, ' -2' b, -2 c, 'x,\"y\"\\nz' d, '' e, NULL f, 'a;=1' g"
        rest = '-2,"x,""y""\nz","",,"a;=1"\n'
        self.assertEqual(query(text, "format=csv")[2], f'"\'@a",b,c,d,e,f,g\n"\'=1+1","\' -2",{rest}')
        self.assertEqual(query(text, "format=raw_csv")[2], f"@a,b,c,d,e,f,g\n=1+1, -2,{rest}")

    def test_a_failure_midway_cannot_pass_for_success(self):
        status, _, whole = query(f"SELECT n FROM {NUMBERS}", "format=csv")
        self.assertEqual((status, whole.count("\n")), (0, 300001))
        failing = f"SELECT n, 9223372036854775807 - 250000 + n AS m FROM {NUMBERS}"
        status, _, lines = query(failing)
        self.assertEqual(status, 18)  # curl's "transfer closed with outstanding read data"
        self.assertRegex(lines, r'^\{"n":1,(.*\n)+ERROR 1690: .*\n$')
        status, _, lines = query(failing, "format=csv")
        self.assertEqual(status, 18)
        with self.assertRaises(csv.Error):
            list(csv.reader(io.StringIO(lines), strict=True))
        self.assert_refused(query("SELECT 1", "", "--http1.0"), 400, "HTTP/1.1")

    def test_an_early_failure_has_a_status(self):
        self.assert_refused(query("SELECT nothing"), 400, "Unknown column")
        self.assert_refused(query("SELECT 1 AS a, 2 AS a"), 400, "Two columns")
        self.assert_refused(query("CREATE DATABASE never; SELECT 1; SELECT 2"), 400, "Only the last")
        self.assertEqual(sql("SHOW DATABASES LIKE 'never'"), [])
        self.assert_refused(query("SELECT 1", "format=xml"), 400, "The format is")
        self.assert_refused(query("SELECT 1", "time_zome=UTC"), 400, "did you mean 'time_zone'")
        self.assert_refused(query("SELECT 1" + " " * (64 << 20)), 413, "longer than")
        self.assert_refused(curl(f"{URL}/api/nothing"), 404, "There is no GET")

    def test_accounts_hold(self):
        sql("CREATE DATABASE a; CREATE TABLE a.t (k INT); CREATE USER u IDENTIFIED BY 'p:é'; GRANT SELECT ON a.t TO u")
        self.assertEqual(query("SELECT count(*) n FROM a.t", account="u:p:é"), (0, 200, '{"n":0}\n'))
        self.assert_refused(query("DROP TABLE a.t", account="u:p:é"), 403, "DROP command denied")
        self.assert_refused(query("SELECT 1", account="u:p"), 401, "Access denied")
        self.assert_refused(curl(f"{URL}/api/query", "-d", "SELECT 1"), 401, "HTTP Basic")
        for flags, message in ((["-u", "u:p:é"], "INSERT command denied"), ([], "HTTP Basic")):
            reply = json.loads(curl(f"{URL}/api/a/t/_stream_load", *flags, "-T", "-", body="1\n")[2])
            self.assertIn(message, reply["Message"])
        self.assertEqual(sql("SELECT * FROM a.t"), [])

    def test_neither_another_site_nor_a_proxy_counts_as_loopback(self):
        for header in ("Origin: http://127.0.0.1:1", "Origin: null", "Sec-Fetch-Site: same-site"):
            self.assert_refused(query("SELECT 1", "", "-H", header), 401, "another site")
        for header in (f"Host: rebound.example:{HTTP_PORT}", "X-Forwarded-For: 192.0.2.1"):
            self.assert_refused(query("SELECT 1", "", "-H", header), 401, "only from loopback")

    def test_health_and_metrics(self):
        sql("CREATE DATABASE m; CREATE TABLE m.t AS SELECT 1 AS k")
        for url in (URL, BACKEND_URL):
            self.assertEqual(curl(f"{url}/api/health"), (0, 200, '{"status":"OK"}\n'))
        self.assertEqual(curl(f"{URL}/api/cluster_health"), (0, 200, '{"status":"green"}\n'))
        before = metrics(URL)
        query("SELECT nothing")
        query("SELECT 1")
        after = metrics(URL)
        grown = ("statements_total", "failed_statements_total", "statement_seconds_count")
        self.assertEqual([after[f"trawl_fe_{name}"] - before[f"trawl_fe_{name}"] for name in grown], [2, 1, 2])
        self.assertEqual(after["trawl_fe_live_backends"], 2)
        self.assertGreaterEqual(metrics(BACKEND_URL)["trawl_be_replicas"], 4)
        self.addCleanup(self.cluster, "start")
        self.cluster("stop")
        self.restart_frontend()
        self.assertEqual(curl(f"{URL}/api/cluster_health"), (0, 503, '{"status":"red"}\n'))

    def test_slow_statements_are_logged_and_the_log_is_rotated(self):
        self.restart_frontend("--qe_slow_log_ms", 1, "--sys_log_roll_megabytes", 1)
        self.addCleanup(self.restart_frontend)
        log = self.dir / "fe" / "log" / "fe.slow.log"
        slow = f"SELECT count(*), '{'x' * 4000}'\nFROM {NUMBERS}"
        sql(slow)
        entry = json.loads(log.read_text().splitlines()[-1])
        self.assertEqual((entry["statement"], entry["user"], entry["rows"]), (slow, "root", 1))
        eventually(lambda: sql(f"{slow};" * 50) and log.with_name("fe.slow.1.log").exists())
        self.assertLessEqual(log.stat().st_size, 1 << 20)

    def test_with_a_certificate_it_is_https_alone(self):
        certificate = self.turn_tls_on()
        self.addCleanup(self.restart_frontend)
        status, _, lines = query(f"SELECT n FROM {NUMBERS}", "", "--cacert", certificate, url=URL.replace(":", "s:", 1))
        self.assertEqual((status, lines.count("\n")), (0, 300000))
        self.assertNotEqual(query("SELECT 1")[0], 0)


if __name__ == "__main__":
    unittest.main()
