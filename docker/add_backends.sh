#!/usr/bin/env bash
# Adds those backends that the frontend does not have yet.
#
#   add_backends.sh FRONTEND_URL ROOT_PASSWORD_FILE HOST:PORT...
set -euo pipefail

url="$1" credentials="$(printf 'root:%s' "$(<"$2")" | base64 --wrap=0)"
shift 2
# Through a file, as anyone can read a command line.
sql() { curl -sS --fail-with-body --noproxy '*' -H @<(echo "Authorization: Basic $credentials") --data-binary "$1" "$url/api/query"; }

for backend in "$@"; do
  if [[ ! "$backend" =~ ^[A-Za-z0-9._-]+:[0-9]+$ ]]; then
    echo "'$backend' is not host:port" >&2
    exit 2
  fi
  listed="$(sql "SHOW BACKENDS WHERE concat(IP, ':', HeartbeatPort) = '$backend'")" || { echo "$listed" >&2 && exit 1; }
  [[ -n "$listed" ]] || sql "ALTER SYSTEM ADD BACKEND '$backend'"
done
