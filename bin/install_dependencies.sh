#!/usr/bin/env bash
# Installs the Debian 12 packages that are missing, with sudo unless run as root.
#
#   install_dependencies.sh [--test|--lint|--clang]
#
# They cover building and running. --test adds the clients, drivers and browser of bin/test.sh, --lint the tools of
# bin/lint.sh, and --clang the sanitizers and libFuzzer.
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

packages=(
  ca-certificates ccache cmake curl dpkg-dev etcd-server file g++ mariadb-client mold ninja-build openssl pkg-config
  python3 python3-pymysql tzdata
  libabsl-dev libboost-dev libcli11-dev libcurl4-openssl-dev libfast-float-dev libfmt-dev libgrpc++-dev libjemalloc-dev
  libprotobuf-dev libre2-dev libsimdjson-dev libspdlog-dev libssl-dev libthrift-dev libutf8proc-dev libxxhash-dev
  nlohmann-json3-dev protobuf-compiler protobuf-compiler-grpc thrift-compiler
  libcpp-httplib-dev liblz4-dev libroaring-dev librocksdb-dev libzstd-dev prometheus-cpp-dev
  libgmock-dev libgtest-dev libmariadb-dev librapidcheck-dev
)
# These are often installed in some other way, with which Debian's would clash.
unless_found() { command -v "$1" >/dev/null || packages+=("$2"); }
case "${1:-}" in
  "") ;;
  --test)
    packages+=(chromium chromium-driver fonts-dejavu-core golang-github-go-sql-driver-mysql-dev golang-go iproute2)
    packages+=(libmariadb-java python3-prometheus-client python3-selenium python3-sqlalchemy python3-yaml)
    unless_found javac default-jdk-headless
    unless_found npm npm
    ;;
  --lint) packages+=(clang-format git jq mypy shellcheck) && unless_found tsc node-typescript ;;
  --clang) packages+=(clang libclang-rt-dev) ;;
  *) usage ;;
esac

command -v dpkg-query >/dev/null || die "this is not Debian; install the equivalents of: ${packages[*]}"
missing=()
for package in "${packages[@]}"; do
  [[ "$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null)" == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

say "Installing ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
