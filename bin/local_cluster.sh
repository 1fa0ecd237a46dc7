#!/usr/bin/env bash
# Runs a frontend and some backends on this machine.
#
#   local_cluster.sh start|stop|status [--dir DIR] [--backends N] [--port PORT]
#
# `start` starts whatever is down, and returns once all backends are alive. DIR (run/cluster) keeps each daemon's
# files and pid, and remembers N (3) and PORT (9030), the port for MySQL clients. The HTTP port is 1000 less,
# and the backends' ports follow from it too.
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

action="${1:-}" dir="$TRAWL_HOME/run/cluster" backends="" port=""
shift || usage
while (($#)); do
  (($# >= 2)) || usage
  case "$1" in
    --dir) dir="$(realpath -m "$2")" ;;
    --backends) backends="$2" ;;
    --port) port="$2" ;;
    *) usage ;;
  esac
  shift 2
done
backends="${backends:-$(cat "$dir/backends" 2>/dev/null || echo 3)}"
port="${port:-$(cat "$dir/port" 2>/dev/null || echo 9030)}"
[[ "$backends" =~ ^(0|[1-9][0-9]?)$ && "$port" =~ ^[1-9][0-9]{3,4}$ ]] || die "N is 0 to 99, and PORT has four or five digits"

sql() {
  local client
  client="$(command -v mariadb || command -v mysql)" || die "no MySQL client on PATH; run bin/install_dependencies.sh"
  "$client" --no-defaults -h127.0.0.1 -P"$port" -uroot --batch --skip-column-names -e "$1"
}

# Each backend takes three ports in a row, from 9050 up if PORT is 9030.
heartbeat_port() { echo $((port + 20 + ($1 - 1) * 3)); }

is_listed() { [[ -n "$(sql "SHOW BACKENDS WHERE HeartbeatPort = $(heartbeat_port "$1") ${2:-}")" ]]; }

start() {
  mkdir -p "$dir"
  echo "$backends" >"$dir/backends"
  echo "$port" >"$dir/port"
  local number first deadline=$((SECONDS + 30))
  for ((number = 1; number <= backends; number++)); do
    first="$(heartbeat_port "$number")"
    is_running "$dir/be$number/be.pid" trawl-be || "$TRAWL_HOME/bin/start_be.sh" --daemon --dir "$dir/be$number" \
      --heartbeat_service_port "$first" --be_port $((first + 1)) --brpc_port $((first + 2))
  done
  is_running "$dir/fe/fe.pid" trawl-fe || "$TRAWL_HOME/bin/start_fe.sh" --daemon --dir "$dir/fe" \
    --query_port "$port" --http_port $((port - 1000))
  for ((number = 1; number <= backends; number++)); do
    is_listed "$number" || sql "ALTER SYSTEM ADD BACKEND '127.0.0.1:$(heartbeat_port "$number")'"
    until is_listed "$number" "AND Alive = 'true' AND ErrMsg = ''"; do
      ((SECONDS < deadline)) || die "backend $number is not alive; see $dir/be$number/log"
      sleep 0.1
    done
  done
  say "A frontend and $backends backends are up: mysql -h127.0.0.1 -P$port -uroot"
}

stop() {
  local daemon
  "$TRAWL_HOME/bin/stop_fe.sh" --dir "$dir/fe"
  for daemon in "$dir"/be[0-9]*; do "$TRAWL_HOME/bin/stop_be.sh" --dir "$daemon"; done
}

# Fails if any daemon is down.
status() {
  local name names=(fe) number result=0
  for ((number = 1; number <= backends; number++)); do names+=("be$number"); done
  for name in "${names[@]}"; do
    if is_running "$dir/$name/${name:0:2}.pid" "trawl-${name:0:2}"; then
      echo "$name: running, as process $(cat "$dir/$name/${name:0:2}.pid")"
    else
      echo "$name: down"
      result=1
    fi
  done
  return "$result"
}

case "$action" in
  start | stop | status) "$action" ;;
  *) usage ;;
esac
