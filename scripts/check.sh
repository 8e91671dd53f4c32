#!/usr/bin/env bash
# Builds the package and checks it. `make test` runs the tests, so they are not run again here.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
rm -rf "$root/build/check"
mkdir -p "$root/build/check"
cd "$root/build/check"

R CMD build "$root"
# Debug symbols make the library large, and Debian's R cannot install every suggested package.
_R_CHECK_PKG_SIZES_=false _R_CHECK_FORCE_SUGGESTS_=false _R_CHECK_RD_XREFS_=true \
  R CMD check --no-manual --no-tests hitmiss_*.tar.gz
if grep -E '\.\.\. (NOTE|WARNING|ERROR)$' hitmiss.Rcheck/00check.log |
  grep -v 'package dependencies \.\.\. NOTE'; then
  exit 1
fi
