#!/bin/sh
# Makes what the systemd units need, and leaves alone whatever is there: the user `trawl`, and in /etc/trawl the conf
# files and a new cluster token. The package runs this as it is installed.
set -eu

getent passwd trawl >/dev/null ||
  useradd --system --user-group --home-dir /var/lib/trawl --shell /usr/sbin/nologin trawl
install -d -m 750 -g trawl /etc/trawl
for conf in fe.conf be.conf; do
  [ -e "/etc/trawl/$conf" ] || install -m 640 -g trawl "$(dirname "$0")/$conf" /etc/trawl
done
[ -e /etc/trawl/cluster.token ] || openssl rand -hex 32 | install -m 640 -g trawl /dev/stdin /etc/trawl/cluster.token
