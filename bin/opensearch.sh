#!/usr/bin/env bash
# Runs a local OpenSearch node for the quick start, the tests and the benchmark.
#
#   opensearch.sh start|stop|destroy [--name NAME] [--host IP] [--port PORT] [--heap SIZE] [--set KEY=VALUE]...
#   opensearch.sh signal [--name NAME] --signal SIGNAL
#
# A node keeps its data under its NAME until `destroy`. `start` returns once the node answers.
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

version="${TRAWL_OPENSEARCH_VERSION:-2.19.1}"
releases="${TRAWL_OPENSEARCH_RELEASES:-https://artifacts.opensearch.org/releases/core/opensearch}"
action="${1:-}" name=local host=127.0.0.1 port=9200 heap=1g signal=0 settings=()
shift || usage
while (($#)); do
  (($# >= 2)) || usage
  case "$1" in
    --name) name="$2" ;;
    --host) host="$2" ;;
    --port) port="$2" ;;
    --heap) heap="$2" ;;
    --signal) signal="$2" ;;
    --set) settings+=("-E$2") ;;
    *) usage ;;
  esac
  shift 2
done
[[ "$name" =~ ^[a-z0-9-]+$ ]] || die "a node's name is made of lower-case letters, digits and dashes"
node="$TRAWL_CACHE_DIR/nodes/$version-$name"

install_from_conda() {
  local prefix
  prefix="$(conda_env "opensearch-$version" "opensearch=$version" openjdk=21)"
  home="$prefix/libexec/opensearch"
  java_home="$prefix/lib/jvm"
  mkdir -p "$home/plugins"
}

install_from_archive() {
  home="$TRAWL_CACHE_DIR/opensearch-$version"
  java_home="$home/jdk"
  [[ ! -d "$home" ]] || return 0
  local arch=x64 archive staging="$home.download"
  [[ "$(uname -m)" != aarch64 ]] || arch=arm64
  archive="opensearch-min-$version-linux-$arch.tar.gz"
  say "Downloading $archive"
  rm -rf "$staging"
  mkdir -p "$staging/unpacked"
  curl -fL --progress-bar -o "$staging/$archive" "$releases/$version/$archive"
  curl -fsSL -o "$staging/checksum" "$releases/$version/$archive.sha512"
  echo "$(cut -d' ' -f1 "$staging/checksum")  $staging/$archive" | sha512sum --check --status ||
    die "$archive does not match its published checksum"
  tar -xzf "$staging/$archive" -C "$staging/unpacked" --strip-components 1 --no-same-owner
  mv "$staging/unpacked" "$home"
  rm -rf "$staging"
}

answers() { curl -fs --noproxy '*' --max-time 2 -o /dev/null "http://$host:$port/"; }

launch() {
  ! answers || die "another server already answers on $host:$port"
  if conda_tool >/dev/null; then install_from_conda; else install_from_archive; fi
  mkdir -p "$node"/{config,data,logs,tmp}
  cp "$home/config/log4j2.properties" "$node/config/"
  # The stock options write their logs inside the installation, which is read-only here.
  grep -vE 'logs/|HeapDump|^-Xm[sx]' "$home/config/jvm.options" >"$node/config/jvm.options"
  cat >"$node/config/opensearch.yml" <<YAML
node.name: $name
network.host: $host
http.port: $port
transport.port: $((port + 100))
path.data: $node/data
path.logs: $node/logs
cluster.routing.allocation.disk.threshold_enabled: false
search.keep_alive_interval: 500ms
YAML
  [[ "${settings[*]}" == *discovery.* ]] || settings+=(-Ediscovery.type=single-node)
  local as_user=()
  if ((EUID == 0)); then
    chown -R nobody "$node"
    as_user=(setpriv --reuid nobody --regid nogroup --clear-groups)
  fi
  say "Starting OpenSearch $version on $host:$port"
  OPENSEARCH_JAVA_HOME="$java_home" OPENSEARCH_PATH_CONF="$node/config" OPENSEARCH_TMPDIR="$node/tmp" \
    OPENSEARCH_JAVA_OPTS="-Xms$heap -Xmx$heap" \
    setsid "${as_user[@]}" "$home/bin/opensearch" "${settings[@]}" </dev/null >"$node/logs/console.log" 2>&1 &
  echo $! >"$node.pid"
}

start() {
  is_running "$node.pid" opensearch || launch
  local deadline=$((SECONDS + 180))
  until answers; do
    sleep 0.5
    if ! is_running "$node.pid" opensearch || ((SECONDS > deadline)); then
      tail -n 20 "$node/logs/console.log" >&2
      die "OpenSearch did not start; its log is $node/logs/console.log"
    fi
  done
}

case "$action" in
  start) start ;;
  stop) stop_process "$node.pid" opensearch ;;
  signal) ! is_running "$node.pid" opensearch || kill "-$signal" "$(cat "$node.pid")" ;;
  destroy) stop_process "$node.pid" opensearch && rm -rf "$node" ;;
  *) usage ;;
esac
