#!/usr/bin/env bash
# Builds trawl-fe and trawl-be into build/release/bin, or the targets that are named.
#
#   [TRAWL_PRESET=release|portable|debug|asan|tsan] build.sh [TARGET]...
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

[[ "${1:-}" != -* ]] || usage
(($#)) || set -- trawl-fe trawl-be
cd "$TRAWL_HOME"
case "${TRAWL_PRESET:-}" in
  asan | tsan | fuzz) bin/install_dependencies.sh --clang ;;
  *) bin/install_dependencies.sh ;;
esac
[[ -f "$TRAWL_BUILD_DIR/build.ninja" ]] || cmake --preset "${TRAWL_PRESET:-release}" -B "$TRAWL_BUILD_DIR" --log-level=WARNING
cmake --build "$TRAWL_BUILD_DIR" --parallel "$(nproc)" --target "$@"
