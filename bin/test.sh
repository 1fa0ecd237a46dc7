#!/usr/bin/env bash
# Installs what is missing, builds, starts OpenSearch, and runs every test.
#
#   [TRAWL_PRESET=asan|tsan] test.sh [CTEST_OPTION]...      such as: -R sql
#
# The tests that depend on the server run once for each of TRAWL_TEST_OPENSEARCH_VERSIONS.
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

read -ra versions <<<"${TRAWL_TEST_OPENSEARCH_VERSIONS:-2.19.1 3.5.0}"
port=19200
"$TRAWL_HOME/bin/install_dependencies.sh" --test
"$TRAWL_HOME/bin/build.sh" all
export NODE_PATH="$TRAWL_CACHE_DIR/node/node_modules"
[[ -d "$NODE_PATH/mysql2" ]] || npm install --silent --ignore-scripts --no-save --prefix "$TRAWL_CACHE_DIR/node" mysql2@3

ctest_options=(--test-dir "$TRAWL_BUILD_DIR" --parallel 2 --output-on-failure --no-tests=error)
left_out=()
if conda_tool >/dev/null; then
  TRAWL_TEST_MYSQL_CLIENT="$(conda_env mysql-client 'mysql-client>=9,<10')/bin/mysql"
  export TRAWL_TEST_MYSQL_CLIENT
else
  say "MySQL 9's client comes from conda-forge; with no micromamba, mamba or conda on PATH, its test is left out"
  left_out=(--exclude-regex mysql9)
fi

opensearch() { "$TRAWL_HOME/bin/opensearch.sh" "$1" --name test --port "$port"; }
# A daemon's report would otherwise go with its test's folder.
reports="$TRAWL_BUILD_DIR/sanitizer-reports"
rm -rf "$reports" && mkdir "$reports"
export ASAN_OPTIONS="log_path=$reports/asan" UBSAN_OPTIONS="log_path=$reports/ubsan:print_stacktrace=1"
export TSAN_OPTIONS="log_path=$reports/tsan:ignore_noninstrumented_modules=1"
trap 'opensearch destroy' EXIT
export TRAWL_TEST_ES="http://127.0.0.1:$port"
only=()
for version in "${versions[@]}"; do
  export TRAWL_OPENSEARCH_VERSION="$version"
  opensearch destroy
  opensearch start
  ctest "${ctest_options[@]}" "${left_out[@]}" "${only[@]}" "$@"
  opensearch destroy
  only=(--label-regex each-server)
  ctest_options+=(--no-tests=ignore)
done
rmdir "$reports" 2>/dev/null || die "a sanitizer has left reports in $reports"
