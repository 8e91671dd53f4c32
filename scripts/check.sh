#!/usr/bin/env bash
# Checks a built package as CRAN does, with the copy that scripts/library.sh put in LIBRARY.
# Usage: scripts/check.sh TARBALL LIBRARY FOLDER [OPTION]...
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tarball=$1
rm -rf "${3:?Give a folder to work in.}"
mkdir -p "$3"
cp -R "$2" "$3/library"
cd "$3"
shift 3

# So that its size is what a user's would be: with the vignettes, and without debug symbols.
tar -x -f "$tarball" -C library/hitmiss --strip-components=2 hitmiss/inst/doc
strip --strip-debug library/hitmiss/libs/hitmiss.so

# These two checks ask servers on the internet.
export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
# So does the search for orphans among suggested packages that are absent. It gets an empty list;
# on conda-forge's R none is absent.
mkdir -p web/packages
Rscript -e 'saveRDS(cbind(Package = "", Maintainer = "")[0, ], "web/packages/packages.rds")'
export R_CRAN_WEB=file://$PWD
# Debian's R cannot install every suggested package, and R's usual manual font is a huge download.
export _R_CHECK_FORCE_SUGGESTS_=false R_RD4PDF=times,hyper
# These flags come from the machine's R and scripts/Makevars, not the package.
# Debian's Renviron.site would override a variable, but not this file.
echo "_R_CHECK_COMPILATION_FLAGS_KNOWN_='-march=nocona -Werror -Wshadow -Wpedantic -Wformat" \
  "-Werror=format-security -Wdate-time'" >check.Renviron
export R_CHECK_ENVIRON=$PWD/check.Renviron
# The installed package takes 7.3 MB. R 4.2 makes a note of over 5, where R 4.5 only informs.
export _R_CHECK_PKG_SIZES_THRESHOLD_=8
# Loading lubridate asks the system for its time zone, which complains in a container.
export TZ=${TZ:-UTC}
# Other steps share the machine, so an example's time says little.
export _R_CHECK_EXAMPLE_TIMING_THRESHOLD_=30
# Without --run-donttest, every example runs twice.
NOT_CRAN=${NOT_CRAN:-true} R CMD check --as-cran --run-donttest \
  --library=library --install=check:library/install.log "$@" "$tarball"
cd "$root"
Rscript scripts/check-report.R "$OLDPWD/hitmiss.Rcheck"
