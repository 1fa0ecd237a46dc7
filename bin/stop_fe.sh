#!/usr/bin/env bash
# Stops the frontend, and returns once it has ended.
#
#   stop_fe.sh [--dir DIR]
set -euo pipefail
# shellcheck source=bin/daemon.sh
source "$(dirname "$0")/daemon.sh"
stop_daemon fe "$@"
