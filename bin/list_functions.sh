#!/usr/bin/env bash
# Prints docs/functions.md, from what a running frontend lists.
#
#   list_functions.sh [PORT] >docs/functions.md
set -euo pipefail
# shellcheck source=bin/common.sh
source "$(dirname "$0")/common.sh"

[[ "${1:-9030}" =~ ^[0-9]+$ ]] || usage
cat <<'TEXT'
# Functions

`bin/list_functions.sh` writes this page from `SHOW FUNCTIONS`. After each name is the number of its arguments.
[SQL](sql.md#functions) says what is particular to Trawl; otherwise a function is MySQL's, or StarRocks' where MySQL has none.
TEXT
mariadb --no-defaults -h127.0.0.1 -P"${1:-9030}" -uroot --batch --skip-column-names -e 'SHOW FUNCTIONS ORDER BY Family, Function' |
  awk -F '\t' '{ printf "%s`%s(%s)`", $2 == family ? ", " : (NR > 1 ? "\n" : "") "\n## " $2 "\n\n", $1, $3; family = $2 } END { print "" }' |
  fold --spaces --width 120 | sed 's/ $//'
