#!/usr/bin/env bash
# Stops a backend, and returns once it has ended.
#
#   stop_be.sh [--dir DIR]
set -euo pipefail
# shellcheck source=bin/daemon.sh
source "$(dirname "$0")/daemon.sh"
stop_daemon be "$@"
