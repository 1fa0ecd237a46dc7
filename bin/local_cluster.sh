#!/usr/bin/env bash
# Runs some frontends and backends on this machine.
#
#   local_cluster.sh start|stop|status [--dir DIR] [--backends N] [--frontends M] [--port PORT]
#
# `start` starts whatever is down, and returns once all backends are alive. DIR (run/cluster) keeps each daemon's
# files and pid, and remembers N (3), M (1) and PORT (9030), the first frontend's port for MySQL clients. Its HTTP port is
# 1000 less, and all others follow from it too. More than one frontend brings an etcd, which the cluster then keeps.
# Once root has a password, `start` takes it from MYSQL_PWD.
set -euo pipefail
umask 077
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

action="${1:-}" dir="$TRAWL_HOME/run/cluster" backends="" frontends="" port=""
shift || usage
while (($#)); do
  (($# >= 2)) || usage
  case "$1" in
    --dir) dir="$(realpath -m "$2")" ;;
    --backends) backends="$2" ;;
    --frontends) frontends="$2" ;;
    --port) port="$2" ;;
    *) usage ;;
  esac
  shift 2
done
backends="${backends:-$(cat "$dir/backends" 2>/dev/null || echo 3)}"
frontends="${frontends:-$(cat "$dir/frontends" 2>/dev/null || echo 1)}"
port="${port:-$(cat "$dir/port" 2>/dev/null || echo 9030)}"
[[ "$backends" =~ ^(0|[1-9][0-9]?)$ && "$frontends" =~ ^[1-9]$ && "$port" =~ ^[1-9][0-9]{3,4}$ ]] ||
  die "N is 0 to 99, M is 1 to 9, and PORT has four or five digits"

sql() {
  local client
  client="$(command -v mariadb || command -v mysql)" || die "no MySQL client on PATH; run bin/install_dependencies.sh"
  "$client" --no-defaults -h127.0.0.1 -P"$port" -uroot --batch --skip-column-names -e "$1"
}

# Each backend takes three ports in a row, from 9050 up if PORT is 9030. Its HTTP port is 1000 below the first.
heartbeat_port() { echo $((port + 20 + ($1 - 1) * 3)); }

is_listed() { [[ -n "$(sql "SHOW BACKENDS WHERE HeartbeatPort = $(heartbeat_port "$1") ${2:-}")" ]]; }

# The folders of the frontends are fe, fe2, fe3 and so on.
frontend_names() { echo fe && seq --format fe%g 2 "$frontends"; }

start_etcd() {
  local clients="http://127.0.0.1:$((port - 20))" peers="http://127.0.0.1:$((port - 19))"
  command -v etcd >/dev/null || die "several frontends need etcd; run bin/install_dependencies.sh"
  mkdir -p "$dir/etcd"
  setsid etcd --data-dir "$dir/etcd/data" --listen-client-urls "$clients" --advertise-client-urls "$clients" \
    --listen-peer-urls "$peers" --initial-advertise-peer-urls "$peers" --initial-cluster "default=$peers" \
    </dev/null >"$dir/etcd/log" 2>&1 &
  echo $! >"$dir/etcd/etcd.pid"
  until curl -fs --noproxy '*' --max-time 2 -o /dev/null "$clients/health"; do
    sleep 0.1
    is_running "$dir/etcd/etcd.pid" etcd || die "etcd did not start; see $dir/etcd/log"
  done
}

start_frontends() {
  local name offset=0 on_etcd=()
  if ((frontends > 1)) || [[ -d "$dir/etcd" ]]; then
    is_running "$dir/etcd/etcd.pid" etcd || start_etcd
    on_etcd=(--etcd_endpoints "127.0.0.1:$((port - 20))")
    # The first moves its catalog there as it starts again.
    [[ -e "$dir/fe/meta/in_etcd" ]] || "$TRAWL_HOME/bin/stop_fe.sh" --dir "$dir/fe"
  fi
  for name in $(frontend_names); do
    is_running "$dir/$name/fe.pid" trawl-fe || "$TRAWL_HOME/bin/start_fe.sh" --daemon --dir "$dir/$name" "${on_etcd[@]}" \
      --query_port $((port + offset)) --http_port $((port - 1000 + offset)) --rpc_port $((port - 10 + offset))
    offset=$((offset + 1))
  done
}

start() {
  mkdir -p "$dir"
  echo "$backends" >"$dir/backends"
  echo "$frontends" >"$dir/frontends"
  echo "$port" >"$dir/port"
  local number first deadline=$((SECONDS + 30))
  for ((number = 1; number <= backends; number++)); do
    first="$(heartbeat_port "$number")"
    is_running "$dir/be$number/be.pid" trawl-be || "$TRAWL_HOME/bin/start_be.sh" --daemon --dir "$dir/be$number" \
      --heartbeat_service_port "$first" --be_port $((first + 1)) --brpc_port $((first + 2)) --be_http_port $((first - 1000))
  done
  start_frontends
  for ((number = 1; number <= backends; number++)); do
    is_listed "$number" || sql "ALTER SYSTEM ADD BACKEND '127.0.0.1:$(heartbeat_port "$number")'"
    until is_listed "$number" "AND Alive = 'true' AND ErrMsg = ''"; do
      ((SECONDS < deadline)) || die "backend $number is not alive; see $dir/be$number/log"
      sleep 0.1
    done
  done
  say "The cluster is up: mysql -h127.0.0.1 -P$port -uroot"
}

stop() {
  local daemon
  for daemon in "$dir"/fe "$dir"/fe[0-9]; do "$TRAWL_HOME/bin/stop_fe.sh" --dir "$daemon"; done
  for daemon in "$dir"/be[0-9]*; do "$TRAWL_HOME/bin/stop_be.sh" --dir "$daemon"; done
  stop_process "$dir/etcd/etcd.pid" etcd
}

# Fails if any daemon is down.
status() {
  local name names kind number result=0
  mapfile -t names < <(frontend_names)
  [[ ! -d "$dir/etcd" ]] || names+=(etcd)
  for ((number = 1; number <= backends; number++)); do names+=("be$number"); done
  for name in "${names[@]}"; do
    kind="${name%%[0-9]*}"
    if is_running "$dir/$name/$kind.pid" "${kind/#?e/trawl-$kind}"; then
      echo "$name: running, as process $(cat "$dir/$name/$kind.pid")"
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
