"""Trawl and DuckDB, each through a client written in C."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import duckdb
import MySQLdb
from timing import Report, Rows

DUCKDB_VERSION: str = duckdb.__version__


class Trawl:
    def __init__(self, port: int) -> None:
        self.cursor = MySQLdb.connect(
            host="127.0.0.1", port=port, user="root", autocommit=True, local_infile=True
        ).cursor()

    def __call__(self, sql: str) -> Rows:
        self.cursor.execute(sql)
        return list(self.cursor.fetchall())

    def use_empty_database(self, name: str) -> None:
        for statement in ("DROP DATABASE IF EXISTS", "CREATE DATABASE", "USE"):
            self(f"{statement} {name}")


def mariadb_command(port: int, *flags: str) -> list[str]:
    return ["mariadb", "--no-defaults", "-h127.0.0.1", f"-P{port}", "-uroot", *flags]


class Pair:
    def __init__(self, port: int, duckdb_file: Path | str = ":memory:") -> None:
        self.trawl = Trawl(port)
        self.peer = duckdb.connect(duckdb_file)
        self.engines: list[Callable[[str], Rows]] = [self.duckdb, self.trawl]

    def duckdb(self, sql: str) -> Rows:
        return list(self.peer.execute(sql).fetchall())


class Suite(Protocol):
    report: Report


def run_parts(make: Callable[[argparse.Namespace], Suite], parts: list[str], **options: type) -> None:
    """The `main` of a suite on the index. It calls the methods that the command line names, or else all of `parts`."""
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=parts)
    for name, kind in dict(es=str, port=int, documents=int, **options).items():
        parser.add_argument(f"--{name}", type=kind, required=True)
    arguments = parser.parse_args()
    suite = make(arguments)
    for part in arguments.parts:
        getattr(suite, part)()
    suite.report.finish()
