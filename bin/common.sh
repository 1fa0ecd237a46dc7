# shellcheck shell=bash
# Sourced by the other scripts: where things live, and how to handle a process by its pid file.

TRAWL_HOME="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
TRAWL_BUILD_DIR="${TRAWL_BUILD_DIR:-$TRAWL_HOME/build/${TRAWL_PRESET:-release}}"
if [[ -z "${TRAWL_CACHE_DIR:-}" ]]; then
  # OpenSearch refuses to run as root, and the user it runs as instead cannot see into root's home.
  if ((EUID == 0)); then
    TRAWL_CACHE_DIR=/var/cache/trawl
  else
    TRAWL_CACHE_DIR="${XDG_CACHE_HOME:-$HOME/.cache}/trawl"
  fi
fi
export TRAWL_HOME TRAWL_BUILD_DIR TRAWL_CACHE_DIR

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "$(basename "$0")" "$*" >&2
  exit 1
}

# Prints the comment at the head of the calling script.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
  exit 2
}

conda_tool() { command -v micromamba || command -v mamba || command -v conda; }

# conda_env NAME PACKAGE...: installs the packages once, and prints their prefix.
conda_env() {
  local prefix="$TRAWL_CACHE_DIR/conda/$1" tool
  shift
  if [[ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]]; then
    tool="$(conda_tool)" || die "installing $* needs micromamba, mamba or conda on PATH"
    say "Installing $* from conda-forge"
    rm -rf "$prefix"
    "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 ||
      die "could not install $*"
    echo "$*" >"$prefix/.packages"
  fi
  echo "$prefix"
}

# is_running PID_FILE WORD: pids are reused, so the command line must also hold WORD.
is_running() {
  local pid
  pid="$(cat "$1" 2>/dev/null)" && [[ -n "$pid" ]] && grep -qsaF -- "$2" "/proc/$pid/cmdline"
}

# stop_process PID_FILE WORD: asks the process to end, and kills it after 20 seconds.
stop_process() {
  local signal tries
  for signal in TERM KILL; do
    is_running "$1" "$2" || break
    kill -"$signal" "$(cat "$1")" 2>/dev/null || true
    for ((tries = 0; tries < 400; tries++)); do
      is_running "$1" "$2" || break
      sleep 0.05
    done
  done
  rm -f "$1"
}
