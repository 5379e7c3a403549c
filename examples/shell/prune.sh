#!/bin/sh
# Usage: prune.sh FOLDER KEEP
# Removes all but the last KEEP backups in FOLDER, in the order of their names.
set -eu

folder=$1
keep=$2

if [ "$keep" -lt 1 ]; then
  echo "refusing to remove every backup" >&2
  exit 2
fi
cd "$folder" || exit 1

set -- *.tar
while [ $# -gt "$keep" ]; do
  rm -- "$1"
  echo "removed $1" # mutate: skip only a log line
  shift
done
