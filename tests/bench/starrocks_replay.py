"""The requests that StarRocks sends to scan an index, from a client that throws the replies away."""

import http.client
import json
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import weblogs

PAGE_ROWS = 4096
SCROLL_ID = re.compile(rb'"_scroll_id":"([^"]+)"')
TOTAL = re.compile(rb'"total":\{"value":(\d+)')


def scan_shard(url: str, index: str, shard: int, fields: list[str]) -> int:
    body: dict[str, Any] = {"query": {"match_all": {}}, "sort": ["_doc"], "size": PAGE_ROWS}
    if all(weblogs.FIELDS[field] != "text" for field in fields):
        body |= {"docvalue_fields": fields, "stored_fields": "_none_", "_source": False}
        kept = "hits.hits._score,hits.hits.fields"
    else:
        body["_source"] = fields
        kept = "hits.hits._source,hits.hits._id"
    filter_path = f"filter_path=_scroll_id,hits.total,{kept}"
    connection = http.client.HTTPConnection(urlsplit(url).netloc)

    def send(method: str, target: str, payload: dict[str, Any]) -> bytes:
        connection.request(method, target, json.dumps(payload), {"Content-Type": "application/json"})
        reply = connection.getresponse()
        head = reply.read()[:1000]
        if reply.status != 200:
            raise SystemExit(f"The replay failed: {head!r}")
        return head

    def found(pattern: re.Pattern[bytes], head: bytes) -> str:
        return str(pattern.findall(head)[0].decode())

    head = send("POST", f"/{index}/_search?scroll=5m&preference=_shards:{shard}&{filter_path}", body)
    total = int(found(TOTAL, head))
    for _ in range(PAGE_ROWS, total, PAGE_ROWS):
        head = send("POST", f"/_search/scroll?{filter_path}", {"scroll": "5m", "scroll_id": found(SCROLL_ID, head)})
    send("DELETE", "/_search/scroll", {"scroll_id": found(SCROLL_ID, head)})
    connection.close()
    return total


def replay(url: str, index: str, shards: int, fields: list[str], documents: int) -> None:
    with ThreadPoolExecutor(shards) as pool:
        if sum(pool.map(lambda shard: scan_shard(url, index, shard, fields), range(shards))) != documents:
            raise SystemExit("The replay did not read every document")
