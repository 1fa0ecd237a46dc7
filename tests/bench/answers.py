"""The benchmark's queries, with their answers as a plain pass over the generated documents gives them."""

import heapq
from collections import Counter
from typing import NamedTuple

import weblogs
from timing import Rows


class Query(NamedTuple):
    name: str
    sql: str
    answer: Rows
    fields: list[str] = []


# An expression that needs every value of the field.
DIGESTS = {
    name: f"sum({'length(' + name + ')' if kind in ('keyword', 'text') else 'hour(ts)' if kind == 'date' else name})"
    for name, kind in weblogs.FIELDS.items()
}
DOC_VALUE_FIELDS = [name for name, kind in weblogs.FIELDS.items() if kind != "text"]


class Answers:
    def __init__(self, count: int) -> None:
        self.count = count
        self.digests: dict[str, float] = dict.fromkeys(weblogs.FIELDS, 0)
        self.tallies: Counter[str] = Counter()
        self.users: Counter[int] = Counter()
        self.user_bytes: Counter[int] = Counter()
        self.countries: dict[str, list[int]] = {}
        self.days: dict[str, list[float]] = {}
        self.slowest: list[tuple[float, int, str]] = []
        self.key: tuple[int, str] | None = None
        self.keyed: Rows = []
        for document in weblogs.documents(count):
            self.add(document)

    def add(self, document: weblogs.Document) -> None:
        for name, value in document.items():
            self.digests[name] += int(value[11:13]) if name == "ts" else len(value) if type(value) is str else value
        self.users[document["user_id"]] += 1
        self.user_bytes[document["user_id"]] += document["bytes"]
        country = self.countries.setdefault(document["country"], [0, 0])
        country[0] += 1
        country[1] += document["bytes"]
        day = self.days.setdefault(document["ts"][:10], [0, 0.0])
        day[0] += 1
        day[1] += document["latency"]
        self.tallies["filtered"] += document["status"] == 404 and document["method"] == "POST"
        self.tallies["unpushed"] += (document["bytes"] + document["user_id"]) % 7 == len(document["path"]) % 7
        self.tallies["like"] += "abc" in document["message"]
        entry = (document["latency"], document["bytes"], document["message"])
        (heapq.heappush if len(self.slowest) < 10 else heapq.heappushpop)(self.slowest, entry)
        self.key = self.key or (document["user_id"], document["path"])
        if (document["user_id"], document["path"]) == self.key:
            self.keyed.append((document["bytes"], document["message"]))

    def digest(self, name: str, fields: list[str]) -> Query:
        sql = f"SELECT {', '.join(DIGESTS[field] for field in fields)} FROM weblogs"
        return Query(name, sql, [tuple(self.digests[field] for field in fields)], fields)

    def scans(self) -> list[Query]:
        return [
            self.digest("3 doc-value columns", ["country", "bytes", "ts"]),
            self.digest("9 doc-value columns", DOC_VALUE_FIELDS),
            self.digest("one text column", ["message"]),
            self.digest("all 11 columns", list(weblogs.FIELDS)),
        ]

    def queries(self) -> list[Query]:
        """In SQL that Trawl and Trino both read."""
        assert self.key
        count = "SELECT count(*) FROM weblogs"
        return [
            Query("`count(*)`", count, [(self.count,)]),
            Query(
                "count under two equality filters",
                f"{count} WHERE status = 404 AND method = 'POST'",
                [(self.tallies["filtered"],)],
            ),
            Query(
                "count and sum by 50 groups",
                "SELECT country, count(*), sum(bytes) FROM weblogs GROUP BY 1 ORDER BY 1",
                sorted((country, *sums) for country, sums in self.countries.items()),
            ),
            Query(
                "count and average by day",
                "SELECT date(ts), count(*), avg(latency) FROM weblogs GROUP BY 1 ORDER BY 1",
                sorted((day, rows, total / rows) for day, (rows, total) in self.days.items()),
            ),
            Query(
                "top 10 of 200,000 groups",
                "SELECT user_id, count(*) FROM weblogs GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10",
                list(heapq.nsmallest(10, self.users.items(), key=lambda user: (-user[1], user[0]))),
            ),
            Query("`count(DISTINCT)`", "SELECT count(DISTINCT user_id) FROM weblogs", [(len(self.users),)]),
            Query(
                "top 10 rows by a number",
                "SELECT latency, bytes, message FROM weblogs ORDER BY latency DESC, bytes DESC LIMIT 10",
                sorted(self.slowest, reverse=True),
            ),
            Query(
                "a filter that cannot be pushed, 3 columns",
                f"{count} WHERE (bytes + user_id) % 7 = length(path) % 7",
                [(self.tallies["unpushed"],)],
            ),
            Query("`LIKE '%abc%'` on text", f"{count} WHERE message LIKE '%abc%'", [(self.tallies["like"],)]),
            self.digest("an aggregate of all 11 columns", list(weblogs.FIELDS)),
            Query(
                "one row by key",
                f"SELECT bytes, message FROM weblogs WHERE user_id = {self.key[0]} AND path = '{self.key[1]}'",
                self.keyed,
            ),
            Query("`LIMIT 10`", "SELECT * FROM weblogs LIMIT 10", []),
        ]
