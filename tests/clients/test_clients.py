"""The real clients, with their default settings."""

import datetime
import decimal
import os
import pty
import re
import subprocess
import unittest

import pymysql
from local_cluster import ES, PORT, ClusterTest, put_document, run, sql

SET_UP = f"""
    CREATE DATABASE IF NOT EXISTS shop;
    USE shop;
    CREATE EXTERNAL TABLE IF NOT EXISTS sales (item STRING, price DECIMAL(5,2), sold DATETIME(3), paid BOOLEAN)
      ENGINE=ELASTICSEARCH PROPERTIES ("hosts" = "{ES}", "index" = "clients");
"""


class WithSales(ClusterTest):
    def setUp(self):
        put_document("clients", {"item": "té", "price": 1.5, "sold": "2024-01-02T03:04:05.678Z", "paid": True})

    def command_line(self, program, script, *flags, check=True):
        return run(program, "-h127.0.0.1", f"-P{PORT}", "-uroot", *flags, input=script, check=check)

    def at_terminal(self, program, typed):
        """There a client also asks for the server's name, and for every table's fields."""
        keyboard, terminal = pty.openpty()
        command = [program, "-h127.0.0.1", f"-P{PORT}", "-uroot", "shop"]
        environment = os.environ | {"MYSQL_HISTFILE": os.devnull, "TERM": "dumb"}
        with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment):
            os.close(terminal)
            screen = ""
            for prompts, line in enumerate(typed.splitlines(keepends=True)):
                while len(re.findall(r"(mysql|\])> ", screen)) <= prompts:
                    screen += os.read(keyboard, 65536).decode()
                os.write(keyboard, line.encode())
        os.close(keyboard)
        self.assertNotIn("ERROR", screen)
        return screen

    def check_command_line(self, program):
        shown = self.command_line(program, SET_UP + "SELECT * FROM sales;").stdout
        self.assertIn("item\tprice\tsold\tpaid\nté\t1.50\t2024-01-02 03:04:05.678\t1\n", shown)
        self.assertRegex(self.at_terminal(program, "status\nSELECT 6 * 7;\nquit\n"), r"(?s)8\.0\.33-Trawl.*\| +42 \|")
        failed = self.command_line(program, "SELECT * FROM nothing;", "shop", check=False)
        self.assertIn("ERROR 1146 (42S02)", failed.stderr)
        refused = self.command_line(program, "", "nowhere", check=False)
        self.assertIn("ERROR 1049 (42000)", refused.stderr)

        (self.dir / "items.csv").write_text("1,té\n2,bun\n")
        load = f"LOAD DATA LOCAL INFILE '{self.dir}/items.csv' INTO TABLE items FIELDS TERMINATED BY ',';"
        script = f"CREATE TABLE items (id INT, name STRING); {load} SELECT max(name), count(*) FROM items;"
        self.assertIn("té\t2\n", self.command_line(program, script, "--local-infile=1", "shop").stdout)
        withheld = self.command_line(program, load, "--local-infile=0", "shop", check=False)
        # MySQL's client offers local files, and then refuses by itself.
        self.assertRegex(withheld.stderr, "--local-infile|ERROR 2068")

    def check_logins(self, program, plugins, with_tls, without_tls):
        sql("CREATE USER guest IDENTIFIED BY 'pw'")
        certificate = self.turn_tls_on()
        self.addCleanup(self.restart_frontend)
        for plugin in plugins:
            for flags in ([with_tls, f"--ssl-ca={certificate}"], [without_tls]):
                flags += [f"--default-auth={plugin}", "-uguest"]
                self.assertIn("guest@%", self.command_line(program, "SELECT current_user()", *flags, "-ppw").stdout)
                self.assertIn("ERROR 1045 (28000)", self.command_line(program, "", *flags, "-pno", check=False).stderr)
        self.turn_tls_on("--require_secure_transport", "true")
        self.assertIn("ERROR 3159", self.command_line(program, "", without_tls, check=False).stderr)


class DebianClients(WithSales):
    def test_mariadb(self):
        self.check_command_line("mariadb")
        plugins = ("caching_sha2_password", "mysql_native_password")
        self.check_logins("mariadb", plugins, "--ssl-verify-server-cert", "--skip-ssl")

    def test_pymysql(self):
        self.command_line("mariadb", SET_UP)
        with pymysql.connect(host="127.0.0.1", port=PORT, user="root", database="shop") as connection:
            cursor = connection.cursor()
            cursor.execute("SELECT *, 1e0 / 4, date(sold), NULL FROM sales WHERE item IN (%s, %s)", ("té", "it's \\"))
            sold = datetime.datetime(2024, 1, 2, 3, 4, 5, 678000)
            self.assertEqual(cursor.fetchall(), (("té", decimal.Decimal("1.50"), sold, 1, 0.25, sold.date(), None),))
            cursor.execute("CREATE TABLE stock (item STRING, count INT)")
            self.assertEqual(cursor.executemany("INSERT INTO stock VALUES (%s, %s)", [("té", 1), ("bun", None)]), 2)
            self.assertFalse(connection.get_autocommit())
            connection.commit()
            connection.ping(reconnect=False)
            with self.assertRaises(pymysql.ProgrammingError):
                cursor.execute("SELEC 1")


class MySql9(WithSales):
    def test_mysql(self):
        program = os.environ["TRAWL_TEST_MYSQL_CLIENT"]
        self.check_command_line(program)
        self.check_logins(program, ["caching_sha2_password"], "--ssl-mode=VERIFY_IDENTITY", "--ssl-mode=DISABLED")


if __name__ == "__main__":
    unittest.main()
