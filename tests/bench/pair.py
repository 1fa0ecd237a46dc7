"""Trawl and DuckDB, each through a client written in C."""

from pathlib import Path

import duckdb
import MySQLdb
from timing import Rows

DUCKDB_VERSION: str = duckdb.__version__


class Trawl:
    def __init__(self, port: int) -> None:
        self.cursor = MySQLdb.connect(
            host="127.0.0.1", port=port, user="root", autocommit=True, local_infile=True
        ).cursor()

    def __call__(self, sql: str) -> Rows:
        self.cursor.execute(sql)
        return list(self.cursor.fetchall())


class Pair:
    def __init__(self, port: int, duckdb_file: Path | str = ":memory:") -> None:
        self.client = Trawl(port)
        self.peer = duckdb.connect(duckdb_file)

    def trawl(self, sql: str) -> Rows:
        return self.client(sql)

    def duckdb(self, sql: str) -> Rows:
        return list(self.peer.execute(sql).fetchall())
