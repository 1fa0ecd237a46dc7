#!/usr/bin/env bash
# Installs what is missing, builds Trawl, starts a frontend and three backends, and shows some queries.
#
#   quickstart.sh [--es URL]
#
# It also starts a local OpenSearch and loads sample logs into it, unless --es names your own cluster. That one is
# only read. TRAWL_ES_USER and TRAWL_ES_PASSWORD, or TRAWL_ES_API_KEY, say how to log in to it.
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

own_cluster=""
case "$#:${1:-}" in
  0:) ;;
  2:--es) own_cluster="$2" ;;
  *) usage ;;
esac

sql() { mariadb --no-defaults -h127.0.0.1 -P9030 -uroot --default-character-set=utf8mb4 "$@"; }

show() {
  printf '\nmysql> %s;\n' "$1"
  sql --table --database "$database" <<<"$1"
}

quoted() {
  local text="${1//\\/\\\\}"
  printf "'%s'" "${text//\'/\'\'}"
}

use_sample_logs() {
  local url=http://127.0.0.1:9200
  "$TRAWL_HOME/bin/opensearch.sh" start
  say "Loading sample logs"
  python3 "$TRAWL_HOME/tests/bench/weblogs.py" "$url/weblogs" --documents 100000
  database=demo
  sql <<<"CREATE DATABASE IF NOT EXISTS demo"
  show "CREATE EXTERNAL TABLE IF NOT EXISTS weblogs ENGINE=ELASTICSEARCH PROPERTIES ('hosts' = '$url', 'index' = 'weblogs')"
  show "SELECT ts, method, path, status, latency FROM weblogs ORDER BY latency DESC LIMIT 5"
  show "SELECT status, count(*) AS requests, round(avg(latency), 1) AS latency FROM weblogs GROUP BY status ORDER BY status"
  show "SELECT date(ts) AS day, count(DISTINCT user_id) AS users FROM weblogs WHERE status >= 500 GROUP BY day ORDER BY day LIMIT 5"
  stop_hint="bin/local_cluster.sh stop && bin/opensearch.sh stop"
}

use_own_cluster() {
  local properties key variable index
  properties="'type' = 'es', 'hosts' = $(quoted "$own_cluster")"
  for key in user password api_key; do
    variable="TRAWL_ES_${key^^}"
    [[ -z "${!variable:-}" ]] || properties+=", '$key' = $(quoted "${!variable}")"
  done
  # The client would echo a statement that fails, password and all.
  sql --skip-print-query-on-error <<<"DROP CATALOG IF EXISTS quickstart; CREATE CATALOG quickstart PROPERTIES ($properties)"
  database=quickstart.default_db
  show "SHOW TABLES"
  index="$(sql --batch --raw --skip-column-names --database "$database" <<<"SHOW TABLES" | sed -n 1p)"
  index="${index//\`/\`\`}"
  if [[ -n "$index" ]]; then
    show "DESCRIBE \`$index\`"
    show "SELECT count(*) FROM \`$index\`"
  fi
  stop_hint="bin/local_cluster.sh stop"
}

say "Building Trawl; the first time, this takes some minutes"
"$TRAWL_HOME/bin/build.sh"
"$TRAWL_HOME/bin/local_cluster.sh" start
if [[ -n "$own_cluster" ]]; then use_own_cluster; else use_sample_logs; fi
printf '\nTo connect:  mysql -h127.0.0.1 -P9030 -uroot %s\nThe console: http://127.0.0.1:8030\nTo stop:     %s\n' "$database" "$stop_hint"
