#!/usr/bin/env bash
# Times Trawl beside its peers, in one run, and checks every answer.
#
#   bench.sh [scan|queries|joins|metadata|cores|streaming|olap|tpch|tpch-search|cache|features|overload]...
#            [--documents N] [--runs N] [--tpch DIR]
#
# With no suite named, it runs all. It fails if an answer is wrong or a target is missed. The index and the TPC-H files
# are kept for the next run; DIR may hold your own NAME.tbl files and schema.sql. Trino and DuckDB need
# micromamba, mamba or conda on PATH. docs/performance.md has the method.
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

es_suites=() other_suites=() documents=2000000 runs=4 tpch="$TRAWL_CACHE_DIR/tpch"
while (($#)); do
  case "$1" in
    scan | queries | joins | metadata | cores | streaming) es_suites+=("$1") ;;
    olap | tpch | tpch-search | cache | features | overload) other_suites+=("$1") ;;
    --documents) documents="${2:?}" && shift ;;
    --runs) runs="${2:?}" && shift ;;
    --tpch) tpch="$(realpath -m "${2:?}")" && shift ;;
    *) usage ;;
  esac
  shift
done
if ((${#es_suites[@]} + ${#other_suites[@]} == 0)); then
  es_suites=(scan queries joins metadata cores streaming) other_suites=(olap tpch tpch-search cache features overload)
fi

cluster="$(mktemp -d)" es=http://127.0.0.1:29200
opensearch() { "$TRAWL_HOME/bin/opensearch.sh" "$1" --name bench --port 29200 --heap 4g --set indices.queries.cache.size=0; }
clean_up() {
  "$TRAWL_HOME/bin/local_cluster.sh" stop --dir "$cluster"
  opensearch stop
  rm -rf "$cluster"
}
trap clean_up EXIT

"$TRAWL_HOME/bin/build.sh"
"$TRAWL_HOME/bin/local_cluster.sh" start --dir "$cluster" --port 29030
trino() { conda_env trino trino-server=434; }
status=0
if ((${#es_suites[@]})); then
  flags=(--port 29030 --runs "$runs")
  [[ ! "${es_suites[*]}" =~ queries|joins ]] || flags+=(--trino "$(trino)")
  opensearch start
  # Debian's own Python, which has PyMySQL.
  /usr/bin/python3 "$TRAWL_HOME/tests/bench/bench.py" "${flags[@]}" --cluster "$cluster" --es "$es" \
    --documents "$documents" "${es_suites[@]}" || status=1
  opensearch stop
fi
beside_duckdb() { "$(conda_env duckdb python-duckdb mysqlclient)/bin/python" "$TRAWL_HOME/tests/bench/$1" --port 29030 "${@:2}"; }
for suite in "${other_suites[@]}"; do
  [[ "$suite" == cache || "$suite" == overload ]] || on_tpch=(--trino "$(trino)" --tpch "$tpch")
  on_index=(--es "$es" --documents "$documents")
  [[ "$suite" == olap || "$suite" == tpch ]] || opensearch start
  case "$suite" in
    olap) beside_duckdb olap.py --runs "$runs" "${on_tpch[@]}" --cluster "$cluster" ;;
    tpch) beside_duckdb tpch_queries.py --runs "$runs" "${on_tpch[@]}" ;;
    tpch-search) beside_duckdb tpch_queries.py --runs "$runs" "${on_tpch[@]}" --es "$es" ;;
    cache) beside_duckdb cache.py --runs "$runs" "${on_index[@]}" --cluster "$cluster" --data "$TRAWL_CACHE_DIR" ;;
    features) beside_duckdb features.py "${on_tpch[@]}" "${on_index[@]}" ;;
    overload) beside_duckdb overload.py "${on_index[@]}" --cluster "$cluster" ;;
  esac || status=1
  opensearch stop
done
((status == 0))
