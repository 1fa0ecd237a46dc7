#!/usr/bin/env bash
# Builds Trawl, and its Debian package into DIR (build/package).
#
#   [TRAWL_PRESET=portable] package.sh [DIR]
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

[[ $# -le 1 && "${1:-}" != -* ]] || usage
dir="$(realpath -m "${1:-$TRAWL_HOME/build/package}")"
"$TRAWL_HOME/bin/build.sh"
cpack --config "$TRAWL_BUILD_DIR/CPackConfig.cmake" -B "$dir"
rm -rf "$dir/_CPack_Packages"
