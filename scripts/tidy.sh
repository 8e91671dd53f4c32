#!/usr/bin/env bash
# Runs clang-tidy, unless it has passed on the same text, headers and settings.
# Usage: scripts/tidy.sh CACHE FILE [COMPILER FLAG]...
set -euo pipefail
cache=$1
file=$2
shift 2

inputs=$(g++ -MM "$@" "$file" | tr -d '\\' | cut -d: -f2)
# shellcheck disable=SC2086
key=$({ clang-tidy --version; echo "$@"; cat .clang-tidy $inputs; } | sha256sum | cut -c1-64)
[ -e "$cache/$key" ] && exit
clang-tidy --quiet "$file" -- "$@"
mkdir -p "$cache"
touch "$cache/$key"
