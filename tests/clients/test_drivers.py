"""Real drivers, each with a password, under TLS."""

import datetime
import json
import os
import unittest
import warnings

import sqlalchemy
from local_cluster import PORT, ROOT, run, sql
from test_clients import SET_UP, WithSales

DRIVERS = ROOT / "tests" / "clients" / "drivers"
MORE = """
    CREATE TABLE stock (item VARCHAR(20) COMMENT 'Its name', count INT DEFAULT 7, PRIMARY KEY (item), KEY few (count))
      COMMENT 'On the shelf';
    CREATE VIEW cheap AS SELECT item, price FROM sales WHERE price < 2;
    CREATE USER IF NOT EXISTS app IDENTIFIED BY 'pw';
    GRANT SELECT, INSERT ON shop.* TO app;
"""


class Drivers(WithSales):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.certificate = cls.turn_tls_on()

    def setUp(self):
        super().setUp()
        sql("DROP DATABASE IF EXISTS shop;" + SET_UP + MORE)

    def test_sqlalchemy_reflects_with_no_warning(self):
        engine = sqlalchemy.create_engine(f"mysql+pymysql://app:pw@127.0.0.1:{PORT}/shop?ssl_ca={self.certificate}")
        self.addCleanup(engine.dispose)
        with warnings.catch_warnings():
            warnings.simplefilter("error", sqlalchemy.exc.SAWarning)
            inspector = sqlalchemy.inspect(engine)
            self.assertEqual(inspector.get_schema_names(), ["information_schema", "shop"])
            self.assertEqual(inspector.get_table_names(), ["sales", "stock"])
            self.assertEqual(inspector.get_view_names(), ["cheap"])
            self.assertEqual([inspector.has_table(name) for name in ("stock", "nothing")], [True, False])
            metadata = sqlalchemy.MetaData()
            metadata.reflect(engine, views=True)
        cheap, sales, stock = metadata.sorted_tables
        self.assertEqual([str(column.type) for column in sales.c], ["TEXT", "DECIMAL(5, 2)", "DATETIME", "BOOLEAN"])
        self.assertEqual([str(column.type) for column in cheap.c], ["TEXT", "DECIMAL(5, 2)"])
        self.assertEqual(
            (stock.primary_key.columns.keys(), [index.name for index in stock.indexes]), (["item"], ["few"])
        )
        self.assertEqual((stock.comment, stock.c.item.comment), ("On the shelf", "Its name"))
        self.assertEqual(stock.c["count"].server_default.arg.text, "'7'")
        with engine.connect() as connection:
            query = sqlalchemy.select(sales.c.item, sales.c.paid).where(sales.c.sold > datetime.date(2024, 1, 1))
            self.assertEqual(connection.execute(query).all(), [("té", True)])

    def test_jdbc(self):
        expected = """\
catalogs: information_schema shop
tables: sales TABLE stock TABLE cheap VIEW
sales: item TEXT price DECIMAL sold DATETIME paid BIT
stock: item 20 0 count 10 1
key: item
indexes: PRIMARY item few count
imported:
exported:
procedures:
functions:
grants:
row: 1.50 2024-01-02 03:04:05.678 1
rollback: 1196
limited: it's 0 it's 1"""
        for options in ("", f"?useServerPrepStmts=true&useSSL=true&serverSslCert={self.certificate}"):
            url = f"jdbc:mariadb://127.0.0.1:{PORT}/shop{options}"
            printed = run("java", "-cp", "/usr/share/java/mariadb-java-client.jar", DRIVERS / "Jdbc.java", url).stdout
            self.assertEqual([line.strip() for line in printed.splitlines()], expected.splitlines())

    def test_node(self):
        printed = json.loads(run("node", DRIVERS / "mysql2.js", PORT, self.certificate).stdout)
        rows = [{"item": "té", "price": "1.50", "sold": "2024-01-02T03:04:05.678Z", "paid": 1}]
        others = {"affectedRows": 1, "json": {"a": {"b": 1}, "b": "[1,2]"}, "error": "ER_NO_SUCH_TABLE"}
        self.assertEqual(printed, {"text": rows, "binary": rows} | others)

    def test_go(self):
        packages = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "GOCACHE": str(self.dir / "go")}
        environment = os.environ | packages | {"SSL_CERT_FILE": str(self.certificate), "CGO_ENABLED": "0"}
        name = f"app:pw@tcp(127.0.0.1:{PORT})/shop?parseTime=true&tls=true"
        row, inserted, rollback = run("go", "run", DRIVERS / "main.go", name, env=environment).stdout.splitlines()
        self.assertEqual((row, inserted), ("té 1.50 2024-01-02T03:04:05.678Z true", "1"))
        self.assertIn("Nothing was rolled back", rollback)
        self.assertEqual(sql("SELECT * FROM shop.stock"), [("it's", None)])


if __name__ == "__main__":
    unittest.main()
