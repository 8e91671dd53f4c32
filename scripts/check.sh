#!/usr/bin/env bash
# Builds the package in FOLDER, and checks it as CRAN does. Usage: scripts/check.sh FOLDER
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
rm -rf "${1:?Give a folder to work in.}"
mkdir -p "$1"
cd "$1"

R CMD build "$root"
# These two checks ask servers on the internet.
export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
# So does the search for orphans among suggested packages that are absent. It gets an empty list;
# on conda-forge's R none is absent.
mkdir -p web/packages
Rscript -e 'saveRDS(cbind(Package = "", Maintainer = "")[0, ], "web/packages/packages.rds")'
export R_CRAN_WEB=file://$PWD
# Debian's R cannot install every suggested package, and R's usual manual font is a huge download.
export _R_CHECK_FORCE_SUGGESTS_=false R_RD4PDF=times,hyper
# Debug symbols and these flags come from the machine's R, not from the package.
export _R_SHLIB_STRIP_=true R_STRIP_SHARED_LIB="strip --strip-debug"
export _R_CHECK_COMPILATION_FLAGS_KNOWN_=-march=nocona
R CMD check --as-cran hitmiss_*.tar.gz
Rscript "$root/scripts/check-notes.R" hitmiss.Rcheck/00check.log
