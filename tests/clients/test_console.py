"""The console, in Chromium. Screenshots go to the build's folder `screenshots`."""

import csv
import functools
import http.server
import os
import shutil
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

from local_cluster import BUILD, ES, ROOT, URL, ClusterTest, eventually, run, sql
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

MARKUP = "<img src=x onerror=document.title=1>"
QUIET = ("background-networking", "component-update", "sync", "gpu", "quic", "dev-shm-usage")


class Console(ClusterTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(sys.executable, ROOT / "tests" / "bench" / "weblogs.py", f"{ES}/console", "--documents", 5000)
        sql(f"""
            CREATE DATABASE logs;
            CREATE EXTERNAL TABLE logs.web ENGINE=ELASTICSEARCH PROPERTIES ('hosts' = '{ES}', 'index' = 'console');
            CREATE TABLE logs.`{MARKUP}` AS SELECT '{MARKUP}' AS `<b>`, '=1+1' AS formula, 9007199254740993 AS n;
            CREATE TABLE logs.numbers AS SELECT n FROM UNNEST(array_generate(1, 20000)) AS u(n);
            CREATE USER analyst IDENTIFIED BY 'pé';
            GRANT SELECT ON logs.web TO analyst""")
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = ["headless", "no-first-run", "no-proxy-server", "window-size=1400,1000"]
        for flag in flags + [f"disable-{what}" for what in QUIET] + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(f"--{flag}")
        options.add_experimental_option("prefs", {"download.default_directory": str(cls.dir)})
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.browser.get(URL)
        self.browser.execute_script("sessionStorage.clear()")
        self.browser.refresh()

    def find(self, selector):
        return eventually(lambda: self.browser.find_elements(By.CSS_SELECTOR, selector))[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)"
        return self.browser.execute_script(script, selector)

    def click(self, tag, text):
        """In one step, as a page that refreshes itself replaces its elements."""
        script = """
            const all = [...document.querySelectorAll(arguments[0])];
            const found = all.find((one) => one.textContent.startsWith(arguments[1]));
            found?.click();
            return !!found"""
        eventually(lambda: self.browser.execute_script(script, tag, text))

    def await_text(self, selector, text):
        eventually(lambda: text in "".join(self.texts(selector)))

    def type_into(self, selector, text):
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def log_in(self, user="root", password=""):
        self.type_into("#user", user)
        self.type_into("#password", password + "\n")
        self.await_text("#schema", "logs")

    def run_sql(self, text=None):
        if text:
            self.type_into("#sql", text)
        self.find("#run").click()
        eventually(self.find("#run").is_enabled)

    def screenshot(self, name):
        folder = BUILD / "screenshots"
        folder.mkdir(exist_ok=True)
        self.browser.save_screenshot(str(folder / f"{name}.png"))

    def test_a_query_its_chart_and_its_profile(self):
        self.log_in()
        self.click("summary", "logs")
        self.click("summary", "web")
        self.await_text("#schema", "latency double")
        self.run_sql(
            "SELECT date(ts) AS day, count(*) AS hits, count_if(status >= 400) AS errors\n"
            "FROM logs.web WHERE bytes > 100 GROUP BY 1 ORDER BY 1"
        )
        self.assertEqual(self.texts("#result th"), ["day", "hits", "errors"])
        days = len(self.texts("#result tbody tr"))
        self.screenshot("table")
        self.find("#toggle-chart").click()
        self.assertEqual(len(self.texts("#result circle")), 2 * days)
        self.screenshot("lines")
        self.run_sql(
            "SELECT method, count(*) hits FROM logs.web JOIN logs.numbers ON n = user_id WHERE status = 200 GROUP BY 1"
        )
        self.find("#result rect title")
        self.screenshot("bars")
        self.click("#status a", "Profile")
        self.await_text(".step.scan", "REMOTE_PREDICATES: status = 200")
        self.assertEqual(len(self.texts(".step.scan")), 2)
        self.assertIn("of which planning took", self.texts("#page")[0])
        self.screenshot("profile")
        self.click("nav a", "Cluster")
        self.await_text("#page", "logs.numbers")
        self.assertEqual(self.texts("#page .badge"), ["green"])
        self.assertIn("OpenSearch", self.texts("#page")[0])
        self.assertEqual(self.texts("#page .error"), [])
        self.screenshot("cluster")
        loaded = self.browser.execute_script("return performance.getEntriesByType('resource').map((one) => one.name)")
        self.assertEqual([name for name in loaded if not name.startswith(URL)], [])

    def test_a_download_repeats_no_write(self):
        sql("CREATE DATABASE once; CREATE TABLE once.t (n INT)")
        self.addCleanup(sql, "DROP DATABASE once")
        self.log_in()
        self.run_sql("INSERT INTO once.t VALUES (1); SELECT * FROM once.t")
        self.find("#download").click()
        self.await_text("#result .error", "READ ONLY")
        self.assertEqual(sql("SELECT count(*) FROM once.t"), [(1,)])

    def test_data_stays_text(self):
        self.log_in()
        self.click("summary", "logs")
        self.click("#schema button", "select")
        self.run_sql()
        self.assertEqual(
            self.texts("#result th, #result td"), ["<b>", "formula", "n", MARKUP, "=1+1", "9007199254740993"]
        )
        self.find("#download").click()
        saved = self.dir / "result.csv"
        rows = eventually(lambda: saved.exists() and list(csv.reader(saved.read_text("utf-8-sig").splitlines())))
        self.assertEqual(rows, [["<b>", "formula", "n"], [MARKUP, "'=1+1", "9007199254740993"]])
        self.run_sql(f"SELECT `{MARKUP}`")
        self.assertIn(MARKUP, self.texts("#result .error")[0])
        self.click("nav a", "Queries")
        self.await_text("#page", MARKUP)
        self.assertEqual((len(self.texts("img")), self.browser.title), (1, "Trawl"))

    def test_a_long_result_is_cut_and_a_broken_one_fails(self):
        self.log_in()
        for limit in ("", " LIMIT 20000"):
            self.run_sql("SELECT n FROM logs.numbers" + limit)
            self.assertIn("The first 1000 rows", self.texts("#status")[0])
        rows = "SELECT repeat('x', 9000), {} + n FROM UNNEST(array_generate(1, 400)) u(n)"
        self.run_sql(f"{rows.format(0)} UNION ALL {rows.format(2**63 - 1)}")
        self.assertEqual((self.texts("#status"), self.texts("#result td")), (["Failed"], []))
        self.assertEqual(sql("SELECT result_rows FROM information_schema.queries WHERE error LIKE '%range%'"), [(400,)])

    def test_a_running_query_shows_its_progress_and_can_be_cancelled(self):
        self.log_in()
        self.click("nav a", "Queries")
        with ThreadPoolExecutor() as pool:
            endless = pool.submit(sql, "USE logs; SELECT max(a.n % b.n + c.n) FROM numbers a, numbers b, numbers c")
            try:
                self.find("progress[value^='0.']")
                self.screenshot("queries")
            finally:
                self.click("#page button", "Cancel")
            self.assertEqual(endless.exception().args[0], 1317)
        self.await_text("#page", "Query execution was interrupted")

    def test_it_shows_an_account_only_its_own(self):
        self.type_into("#password", "wrong\n")
        self.await_text("#login-error", "Access denied")
        self.screenshot("login")
        self.log_in("analyst", "pé")
        self.click("summary", "logs")
        self.await_text("#schema", "web")
        self.assertNotIn("numbers", self.texts("#schema")[0])
        self.click("nav a", "Cluster")
        self.await_text("#page", "you need the ADMIN privilege")

    def test_another_site_cannot_drive_it(self):
        self.log_in()
        (self.dir / "site").mkdir()
        (self.dir / "site" / "index.html").write_text(f'<iframe src="{URL}"></iframe>')
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=self.dir / "site")
        site = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=site.serve_forever).start()
        self.addCleanup(site.shutdown)
        self.browser.get(f"http://127.0.0.1:{site.server_port}")
        script = """
            const ask = (options) => fetch(arguments[0], {method: "POST", body: "CREATE DATABASE forged", ...options});
            const ways = [{mode: "no-cors", credentials: "include"}, {headers: {Authorization: "Basic cm9vdDo="}}];
            Promise.allSettled(ways.map(ask)).then((all) => arguments[1](all.map((one) => one.status)))"""
        self.assertEqual(self.browser.execute_async_script(script, f"{URL}/api/query"), ["fulfilled", "rejected"])
        self.assertEqual(sql("SHOW DATABASES LIKE 'forged'"), [])
        self.browser.switch_to.frame(0)
        self.assertEqual(self.texts("#login"), [])


if __name__ == "__main__":
    unittest.main()
