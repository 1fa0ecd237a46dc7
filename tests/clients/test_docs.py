"""Runs each `sql` block of the README and the docs, and each command there that sends SQL or a file."""

import re
import unittest

from local_cluster import ES, HTTP_PORT, PORT, ROOT, ClusterTest, put_document, run, sql

HIT = {"ts": "2024-03-01T10:00:00Z", "status": 500, "latency": 1.5, "tags": ["a", "b"], "user_id": 7, "bytes": 9}
ORDER = {"id": 1, "ts": "2024-03-01T10:00:00Z", "shop": 1, "price": 2.5, "items": [{"sku": "pen", "qty": 5}]}
INDICES = {
    "weblogs": HIT,
    "logs-2024": HIT,
    "orders": ORDER,
    "docs": {"title": "A fox", "body": "The quick fox", "year": 2024},
}

# What the pages take for granted.
GIVEN = f"""
    CREATE DATABASE shop;
    USE shop;
    CREATE TABLE items (id INT, name STRING);
    CREATE TABLE posts (id INT, tags ARRAY<STRING>, scores ARRAY<INT>);
    CREATE EXTERNAL TABLE docs ENGINE=ELASTICSEARCH PROPERTIES ('hosts' = '{ES}', 'index' = 'docs');
    CREATE EXTERNAL TABLE orders ENGINE=ELASTICSEARCH PROPERTIES ('hosts' = '{ES}', 'index' = 'orders');
"""
CATALOG = f"CREATE CATALOG search PROPERTIES ('type' = 'es', 'hosts' = '{ES}')"


def with_real_addresses(example):
    example = re.sub(r'("hosts" = )"[^"]*"', rf'\1"{ES}"', example)
    example = re.sub(r"'be(\d):9050'", r"'127.0.0.1:\1'", example)
    return example.replace("-P9030", f"-P{PORT}").replace(":8030", f":{HTTP_PORT}")


class Docs(ClusterTest):
    def start_afresh(self):
        for (name,) in sql("SHOW DATABASES WHERE `Database` != 'information_schema'"):
            sql(f"DROP DATABASE `{name}`")
        for name, *_ in sql("SHOW CATALOGS WHERE Type != 'Internal'"):
            sql(f"DROP CATALOG `{name}`")
        for _, host, port, *_ in sql("SHOW BACKENDS WHERE Alive = 'false'"):
            sql(f"ALTER SYSTEM DROP BACKEND '{host}:{port}'")
        sql(GIVEN)

    def run_commands(self, block):
        for command in block.replace("\\\n", " ").splitlines():
            if re.match(r"curl |mysql .* -e ", command):
                said = run("sh", "-c", command, cwd=self.dir, env={"PATH": "/usr/bin:/bin"}).stdout
                self.assertNotRegex(said, '"Fail"|"error"')

    def test_every_example_runs(self):
        nested = '{"mappings": {"properties": {"items": {"type": "nested"}}}}'
        run("curl", "-sS", "--noproxy", "*", "-XPUT", "--json", nested, f"{ES}/orders")
        for index, document in INDICES.items():
            put_document(index, document)
        (self.dir / "items.csv").write_text("1,tea\n")
        self.cluster("start", "--backends", 3)
        for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
            text = page.read_text()
            self.start_afresh()
            if not re.search("CATALOG search ", text):
                sql(CATALOG)
            blocks = re.findall(r"^```(sql|sh)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
            self.assertEqual(len(blocks), text.count("```sql") + text.count("```sh"))
            for language, block in blocks:
                with self.subTest(page=page.name, example=block):
                    if language == "sh":
                        self.run_commands(with_real_addresses(block))
                    else:
                        sql(with_real_addresses(block), database="shop")

    def test_every_link_leads_somewhere(self):
        def anchors(page):
            headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
            return {""} | {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
                self.assertIn(anchor, anchors(page.parent / file if file else page), f"{page.name}: {file}")


if __name__ == "__main__":
    unittest.main()
