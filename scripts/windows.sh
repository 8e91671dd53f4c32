#!/usr/bin/env bash
# Installs hitmiss on R 4.2 for Windows, and runs it under Wine. R is built from Debian 12's source,
# without cairo, ICU, libcurl or Tcl/Tk, and kept in FOLDER with CRAN's packages. A build that
# stopped goes on where it was. Delete FOLDER to start afresh.
# Usage: scripts/windows.sh FOLDER RSCRIPT_ARGUMENT...
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p "${1:?Give the folder that keeps R, then the arguments for Rscript.}/stages"
home=$(realpath "$1")
shift

# What hitmiss, testthat and most tests load, each after those that it needs.
packages=(
  Rcpp cpp11 R6 rlang cli glue lifecycle vctrs magrittr utf8 pillar pkgconfig tibble withr
  tidyselect gtable S7 farver labeling RColorBrewer viridisLite scales ggplot2
  brio crayon diffobj waldo rprojroot desc pkgload evaluate testthat
  data.table jsonlite hms forcats prettyunits progress rematch cellranger readxl bit bit64
  tzdb vroom readr haven generics dplyr purrr DBI blob dbplyr fastmap cachem memoise RSQLite
  lattice Matrix survival MASS rpart pROC xfun highr yaml knitr
)

# Wine's own C runtime gives code page 1252. Microsoft's gives UTF-8, as R has on Windows.
export WINEPREFIX=$home/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b"
export WINEPATH="Z:$home/R/bin/x64;Z:$home/dll" LANG=C.UTF-8 PATH=$home/compiler/bin:$PATH
unset MAKEFLAGS DISPLAY R_HOME R_LIBS R_LIBS_USER R_LIBS_SITE
rtools_flags="-mfpmath=sse -msse2 -mstackrealign"

# Runs a function in the cache, unless it has finished there before.
stage() {
  local record=$home/stages/$1${2:+-$2}
  [ ! -f "$record" ] || return 0
  echo "Windows: $*"
  (
    trap '[ $? = 0 ] || tail -n 20 "$record.log"' EXIT
    (cd "$home"; "$@") </dev/null >"$record.log" 2>&1 9>&-
  )
  touch "$record"
}

# Debian has no compiler for UCRT, the C runtime that R uses.
fetch_tools() {
  local create=(micromamba create --yes --quiet --override-channels -c conda-forge)
  "${create[@]}" --prefix "$home/compiler" gxx_impl_win-64=14.3
  CONDA_OVERRIDE_WIN=10 "${create[@]}" --prefix "$home/libraries" --platform win-64 \
    zlib bzip2 liblzma-devel pcre2 libpng libjpeg-turbo libtiff libgfortran5 libwinpthread ucrt
}

# With lists of its own, so that the system's apt is left alone.
fetch_source() {
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$home/apt/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$home/apt/lists" -o "Dir::Cache=$home/apt")
  mkdir -p apt/lists/partial R
  cd apt
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
    'Release: bookworm' 'Component: main' | sort -u >sources.list
  "${apt[@]}" update
  "${apt[@]}" source --download-only r-base
  tar -xf r-base_4.2.*.orig.tar.gz -C ../R --strip-components=1
  rm -r "$home/apt"
}

# R's makefiles want the tools under one prefix, and the libraries under their Unix names.
arrange_tools() {
  local tool pair from=$home/compiler/bin/x86_64-w64-mingw32
  mkdir -p bin dll soft/lib/x64
  for tool in gcc g++; do
    printf '#!/bin/sh\nexec ccache "%s" "$@" -L"%s"\n' "$from-$tool" "$home/soft/lib/x64" >bin/$tool
    chmod +x bin/$tool
  done
  for tool in ar as nm dlltool ranlib windres; do ln -sf "$from-$tool" bin/$tool; done
  ln -sf "$(command -v x86_64-w64-mingw32-gfortran-posix)" bin/gfortran
  ln -sfn "$home/libraries/Library/include" soft/include
  cp libraries/Library/bin/*.dll dll
  rm -f dll/api-ms-* dll/ucrtbase.dll
  for pair in z:zlib bz2:libbz2 lzma:liblzma pcre2-8:pcre2-8 png:libpng16 jpeg:jpeg8 tiff:tiff \
    gfortran:libgfortran-5 quadmath:libquadmath-0; do
    ln -sf "$home/dll/${pair#*:}.dll" "soft/lib/x64/lib${pair%:*}.dll.a"
  done
  wine winecfg -v win10
}

# The makefiles expect to run on Windows, with all of Rtools' libraries.
configure_r() {
  cd R
  printf '%s\n' "BINPREF64 = $home/bin/" "LOCAL_SOFT = $home/soft" USE_ICU= USE_CAIRO= OPENMP= \
    "EOPTS = $rtools_flags -O1 -w -fpermissive" >src/gnuwin32/MkRules.local
  sed -i -e 's/^USE_LIBCURL = yes/USE_LIBCURL =/; s/^fixfiles: Rpwd.exe/fixfiles:/' \
    -e '/^LOCAL_SOFT := /d' src/gnuwin32/{MkRules.rules,Makefile,fixed/Makefile}
  sed -i '/^R_EXE.*wine /! s/^R_EXE = \(R_ENABLE_JIT=0 \)\?/&wine /; s|/Rterm |/Rterm.exe |' \
    src/gnuwin32/fixed/Makeconf src/library/Makefile.win
  sed -i 's/ internet//; s/ tcltk//; s/ -lzstd//; s/ -lwebp//' \
    src/modules/Makefile.win share/make/vars.mk src/library/grDevices/src/Makefile.win
  make -C src/gnuwin32 MkRules
}

compile_r() {
  make -C R/src/gnuwin32 --jobs="$(nproc)" rbuild
  cp libraries/ucrtbase.dll R/bin/x64
}

compile_base_packages() {
  make -C R/src/library -f Makefile.win all WIN=64
}

# Builds the DLL of the sources in this folder by R's Windows rules, and puts it in ../inst, since
# R CMD INSTALL would want a Windows shell. Usage: make_dll PACKAGE FLAGS
make_dll() {
  local file rules=/dev/null objects=()
  local headers=("$home"/library/{Rcpp,cpp11,cli,progress,tzdb}/include)
  for file in Makevars Makevars.win; do [ ! -f $file ] || rules=$file; done
  grep -q ^OBJECTS $rules || objects=("OBJECTS=$(ls | sed -En 's/\.(c|cc|cpp|f)$/.o/p' | xargs)")
  make --silent --jobs="$(nproc)" -f $rules -f "$home/R/etc/x64/Makeconf" \
    -f "$home/R/share/make/winshlib.mk" R_HOME="$home/R" SHLIB="$1.dll" "${objects[@]}" \
    CLINK_CPPFLAGS="${headers[*]/#/-isystem }" CXX="$home/bin/g++ -std=gnu++17" \
    CFLAGS="-std=gnu99 -fpermissive $rtools_flags $2" CXXFLAGS="$rtools_flags $2" \
    SHLIB_LD="$home/bin/g++ -static-libstdc++"
  install -D -t ../inst/libs/x64 ./*.dll
}

install_package() {
  wine "$home/R/bin/x64/Rcmd.exe" INSTALL --no-multiarch --no-byte-compile "$@" </dev/null
}

# The recommended packages come with R, in versions that suit it.
fetch_packages() {
  local name absent=()
  mkdir -p "$home/sources" "$home/library"
  cd "$home/sources"
  cp -n ../R/src/library/Recommended/*.tar.gz .
  for name; do [ -f "$name"_*.tar.gz ] || absent+=("$name"); done
  [ ${#absent[@]} = 0 ] ||
    Rscript -e 'invisible(download.packages(commandArgs(TRUE), ".", quiet = TRUE))' "${absent[@]}"
}

add_package() {
  local optimise=-O0
  case $1 in cli | rlang | vctrs) optimise=-O1 ;; esac # The tests spend much time in these.
  rm -rf unpacked && mkdir unpacked && cd unpacked
  tar -xf "../sources/$1"_*.tar.gz
  [ ! -d "$1/src" ] || (cd "$1/src" && make_dll "$1" "$optimise -w")
  rm -rf "$1"/{src,MD5,configure.win}
  # Many a package names others that it loads only for jobs that the tests do not ask of it.
  sed -i 's|^Imports:|Config/&|' "$1/DESCRIPTION"
  R_ENABLE_JIT=0 R_LIBS=Z:$home/library install_package --no-docs --no-test-load --no-lock "$1"
}

exec 9>"$home/lock"
flock 9 # Checkouts share the cache.
# A program that starts while Wine's server is shutting down fails, so the server stays up.
mkdir -p "$WINEPREFIX"
wineserver --persistent 9>&-
trap 'wineserver --kill' EXIT

for name in fetch_tools fetch_source arrange_tools configure_r compile_r compile_base_packages; do
  stage $name
done
(fetch_packages "${packages[@]}")
for name in "${packages[@]}"; do stage add_package "$name"; done

# The copy of src keeps the files' times, so that only what has changed is compiled.
build=build/windows
rm -rf $build/{hitmiss,inst}
mkdir -p $build/{hitmiss,library}
tar -c --exclude='*.o' --exclude='*.so' src | tar -x -C $build
(cd $build/src && make_dll hitmiss "-O2 -Wall") # Rtools' flags.
cp -r DESCRIPTION LICENSE NAMESPACE R data inst man $build/inst $build/hitmiss

export R_LIBS="Z:$PWD/$build/library;Z:$home/library" _R_CHECK_FORCE_SUGGESTS_=false
install_package --no-html $build/hitmiss
wine "$home/R/bin/x64/Rscript.exe" "$@" </dev/null
