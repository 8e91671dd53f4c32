#!/usr/bin/env bash
# Fuzzes the C++ core under AddressSanitizer with UBSan, then under ThreadSanitizer.
# Usage: scripts/sanitize.sh [short]
set -euo pipefail
cd "$(dirname "$0")/.."
case "${1:-}" in
  "") rounds=216 ;;
  short) rounds=27 ;; # Each kind of score at each kind of size.
  *) echo "Usage: $0 [short]" >&2 && exit 2 ;;
esac

for sanitizers in address,undefined,float-cast-overflow thread; do
  folder=build/sanitize/${sanitizers%%,*}
  mkdir -p "$folder"
  make --silent --jobs=2 --directory="$folder" --file=../../../tests/core/Makefile \
    ROOT=../../.. SANITIZERS="$sanitizers"
  echo "Sanitizers: $sanitizers"
  TSAN_OPTIONS=halt_on_error=1 timeout $((60 + 10 * rounds)) "$folder/fuzz" "$rounds"
done
