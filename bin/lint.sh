#!/usr/bin/env bash
# Checks the format of all C++, and runs clang-tidy, shellcheck, ruff, mypy and tsc.
#
#   lint.sh
#
# clang-tidy passes over a file that it has passed before with the same contents, headers and configuration.
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

(($# == 0)) || usage
cd "$TRAWL_HOME"
bin/install_dependencies.sh --lint
files() { git ls-files --cached --others --exclude-standard -- "$@"; }

say clang-format
files '*.cc' '*.h' | xargs clang-format --dry-run --Werror

say shellcheck
files '*.sh' .ci/run packaging/postinst packaging/prerm | xargs shellcheck --external-sources

say ruff and mypy
ruff="$(command -v ruff || echo "$(conda_env ruff ruff)/bin/ruff")"
"$ruff" check .
"$ruff" format --check .
files 'tests/bench/*.py' | xargs mypy

say tsc
tsc --allowJs --checkJs --strict --noEmit --target es2022 --lib es2022,dom,dom.iterable fe/http/console/*.js

tidy() {
  local command stamp
  command="$(jq -r --arg file "$PWD/$1" 'first(.[] | select(.file == $file) | .command)' build/lint/compile_commands.json)"
  [[ -n "$command" ]] || { echo "$1 is in no target" >&2 && return 1; }
  stamp="$({ "$clang_tidy" --version && cat .clang-tidy && eval "${command% -o *} -E -C -P -ffile-prefix-map=$PWD=. $1"; } | sha256sum)"
  stamp="$TRAWL_CACHE_DIR/tidy/${stamp%% *}"
  [[ ! -e "$stamp" ]] || return 0
  local report
  report="$("$clang_tidy" -p build/lint --quiet "$1" 2>&1)" || { echo "$report" && return 1; }
  touch "$stamp"
}
export -f tidy

say clang-tidy
# Before version 22 it runs every check over the system headers too, which takes several times as long.
clang_tidy="$(conda_env clang-tidy clang-tools=22 clang-22)/bin/clang-tidy"
export clang_tidy
cmake --preset lint --log-level=WARNING >/dev/null
cmake --build build/lint --target generated >/dev/null
mkdir -p "$TRAWL_CACHE_DIR/tidy"
# shellcheck disable=SC2016 # the inner shell expands it
files '*.cc' | xargs -P "$(nproc)" -n 1 bash -c 'tidy "$1"' tidy
say "No findings"
