#!/usr/bin/env bash
# Starts the frontend.
#
#   start_fe.sh [--daemon] [--dir DIR] [--conf FILE] [--KEY VALUE]...
#
# DIR (run/fe) holds its fe.pid and its files. A KEY overrides that setting of FILE (conf/fe.conf).
# With --daemon it runs in the background, and this returns once it is ready.
set -euo pipefail
# shellcheck source=bin/daemon.sh
source "$(dirname "$0")/daemon.sh"
start_daemon fe "$@"
