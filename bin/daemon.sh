# shellcheck shell=bash
# Sourced by the scripts that start and stop one daemon. KIND is fe or be.

# shellcheck source=bin/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# start_daemon KIND [--daemon] [--dir DIR] [--conf FILE] [--KEY VALUE]...
start_daemon() {
  local kind="$1" dir="$TRAWL_HOME/run/$1" conf="$TRAWL_HOME/conf/$1.conf" in_background=false flags=()
  shift
  while (($#)); do
    case "$1" in
      --daemon) in_background=true ;;
      --dir) dir="${2:?--dir needs a folder}" && shift ;;
      --conf) conf="$(realpath "${2:?--conf needs a file}")" && shift ;;
      -h | --help) usage ;;
      *) flags+=("$1") ;;
    esac
    shift
  done
  local program="$TRAWL_BUILD_DIR/bin/trawl-$kind"
  [[ -x "$program" ]] || die "$program is missing; run bin/build.sh first"
  umask 077
  mkdir -p "$dir/log"
  cd "$dir" || die "cannot enter $dir"
  ! is_running "$kind.pid" "trawl-$kind" || die "trawl-$kind is already running, as process $(cat "$kind.pid")"
  if ! "$in_background"; then
    echo $$ >"$kind.pid"
    exec "$program" --conf "$conf" "${flags[@]}"
  fi

  : >"log/$kind.out"
  setsid "$program" --conf "$conf" "${flags[@]}" </dev/null >"log/$kind.out" 2>&1 &
  local pid=$!
  echo "$pid" >"$kind.pid"
  until grep -qs "is ready" "log/$kind.out"; do
    if ! kill -0 "$pid" 2>/dev/null; then
      rm -f "$kind.pid"
      die "trawl-$kind did not start: $(cat "log/$kind.out")"
    fi
    sleep 0.02
  done
}

# stop_daemon KIND [--dir DIR]
stop_daemon() {
  local kind="$1" dir="$TRAWL_HOME/run/$1"
  shift
  while (($#)); do
    case "$1" in
      --dir) dir="${2:?--dir needs a folder}" && shift ;;
      --daemon | -g | --graceful | --grace) ;; # as StarRocks' and Doris' guides write; a stop is always graceful
      *) usage ;;
    esac
    shift
  done
  stop_process "$dir/$kind.pid" "trawl-$kind"
}
