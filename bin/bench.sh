#!/usr/bin/env bash
# Times Trawl beside its peers, in one run, and checks every answer.
#
#   bench.sh [scan|queries|joins|metadata|cores|streaming|olap]... [--documents N] [--runs N] [--tpch DIR]
#
# With no suite named, it runs all. It fails if an answer is wrong or a target is missed. The index and the TPC-H files
# are kept for the next run; DIR may hold your own NAME.tbl files and schema.sql. `queries`, `joins` and `olap` need
# micromamba, mamba or conda on PATH, for Trino and DuckDB. docs/performance.md has the method.
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

es_suites=() runs_olap=false documents=2000000 runs=4 tpch="$TRAWL_CACHE_DIR/tpch"
while (($#)); do
  case "$1" in
    scan | queries | joins | metadata | cores | streaming) es_suites+=("$1") ;;
    olap) runs_olap=true ;;
    --documents) documents="${2:?}" && shift ;;
    --runs) runs="${2:?}" && shift ;;
    --tpch) tpch="$(realpath -m "${2:?}")" && shift ;;
    *) usage ;;
  esac
  shift
done
if ((${#es_suites[@]} == 0)) && ! "$runs_olap"; then
  es_suites=(scan queries joins metadata cores streaming) runs_olap=true
fi

cluster="$(mktemp -d)"
opensearch() { "$TRAWL_HOME/bin/opensearch.sh" "$1" --name bench --port 29200 --heap 4g --set indices.queries.cache.size=0; }
clean_up() {
  "$TRAWL_HOME/bin/local_cluster.sh" stop --dir "$cluster"
  opensearch stop
  rm -rf "$cluster"
}
trap clean_up EXIT

"$TRAWL_HOME/bin/build.sh"
"$TRAWL_HOME/bin/local_cluster.sh" start --dir "$cluster" --port 29030
flags=(--port 29030 --cluster "$cluster" --runs "$runs")
if "$runs_olap" || [[ "${es_suites[*]}" =~ queries|joins ]]; then
  flags+=(--trino "$(conda_env trino trino-server=434)")
fi
status=0
if ((${#es_suites[@]})); then
  opensearch start
  # Debian's own Python, which has PyMySQL.
  /usr/bin/python3 "$TRAWL_HOME/tests/bench/bench.py" "${flags[@]}" --es http://127.0.0.1:29200 --documents "$documents" \
    "${es_suites[@]}" || status=1
  opensearch stop
fi
if "$runs_olap"; then
  "$(conda_env duckdb python-duckdb pymysql)/bin/python" "$TRAWL_HOME/tests/bench/olap.py" "${flags[@]}" --tpch "$tpch" || status=1
fi
((status == 0))
