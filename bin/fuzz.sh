#!/usr/bin/env bash
# Builds the targets of tests/fuzz with libFuzzer, and runs each for ten minutes.
#
#   fuzz.sh [--seconds N] [TARGET]...
#
# It fails if any finds something, and leaves that input in build/fuzz/findings. Once the fault is mended, add the
# input to tests/fuzz/corpus/TARGET, which the tests replay.
set -euo pipefail
export TRAWL_PRESET=fuzz
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

seconds=600
[[ "${1:-}" != --seconds ]] || { seconds="${2:?}" && shift 2; }
[[ "${1:-}" != -* ]] || usage
cd "$TRAWL_HOME/tests/fuzz/corpus"
(($#)) || set -- *

"$TRAWL_HOME/bin/build.sh" fuzzers
mkdir -p "$TRAWL_BUILD_DIR/findings" "$TRAWL_BUILD_DIR/corpus/sql"
# Each statement of the SQL tests is a seed.
grep -h '^[A-Z]' ../../sql/*.test | split --lines 1 --suffix-length 4 - "$TRAWL_BUILD_DIR/corpus/sql/seed-"
status=0
for target in "$@"; do
  grown="$TRAWL_BUILD_DIR/corpus/$target"
  mkdir -p "$grown"
  say "Fuzzing $target for $seconds seconds; its log is $grown.log"
  "$TRAWL_BUILD_DIR/bin/fuzz_$target" -max_total_time="$seconds" -max_len=2048 -timeout=20 \
    -artifact_prefix="$TRAWL_BUILD_DIR/findings/$target-" "$grown" "$target" 2>"$grown.log" || status=1
  tail -n 2 "$grown.log"
done
((status == 0))
