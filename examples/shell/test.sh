#!/bin/sh
# These tests have gaps on purpose. `cargo mutate shell prune.sh --test ./test.sh` shows them.
set -eu

backups=$(mktemp -d)
trap 'rm -r "$backups"' EXIT
touch "$backups/1.tar" "$backups/2.tar" "$backups/3.tar"

./prune.sh "$backups" 2
[ "$(ls "$backups" | xargs)" = "2.tar 3.tar" ]

if ./prune.sh "$backups" 0; then
  echo "keeping no backup should be refused" >&2
  exit 1
fi
