#!/usr/bin/env bash
# Starts a backend.
#
#   start_be.sh [--daemon] [--dir DIR] [--conf FILE] [--KEY VALUE]...
#
# DIR (run/be) holds its be.pid and its files. A KEY overrides that setting of FILE (conf/be.conf).
# With --daemon it runs in the background, and this returns once it is ready.
set -euo pipefail
# shellcheck source=bin/daemon.sh
source "$(dirname "$0")/daemon.sh"
start_daemon be "$@"
