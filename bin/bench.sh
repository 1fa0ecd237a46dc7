#!/usr/bin/env bash
# Times Trawl beside its peers on one OpenSearch index, in one run, and checks every answer.
#
#   bench.sh [scan|queries|metadata|cores|streaming]... [--documents N] [--runs N]
#
# With no suite named, it runs all. It fails if an answer is wrong or a target is missed. The index is kept for the
# next run. `queries` needs micromamba, mamba or conda on PATH, for Trino. docs/performance.md has the method.
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

[[ "${1:-}" != -h && "${1:-}" != --help ]] || usage
cluster="$(mktemp -d)"
opensearch() { "$TRAWL_HOME/bin/opensearch.sh" "$1" --name bench --port 29200 --heap 4g --set indices.queries.cache.size=0; }
clean_up() {
  "$TRAWL_HOME/bin/local_cluster.sh" stop --dir "$cluster"
  opensearch stop
  rm -rf "$cluster"
}
trap clean_up EXIT

"$TRAWL_HOME/bin/build.sh"
opensearch start
"$TRAWL_HOME/bin/local_cluster.sh" start --dir "$cluster" --port 29030
trino=()
if [[ " $* " == *" queries "* || ! "$*" =~ scan|metadata|cores|streaming ]]; then
  trino=(--trino "$(conda_env trino trino-server=434)")
fi
# Debian's own Python, which has PyMySQL.
/usr/bin/python3 "$TRAWL_HOME/tests/bench/bench.py" --es http://127.0.0.1:29200 --port 29030 --cluster "$cluster" "${trino[@]}" "$@"
