#!/usr/bin/env bash
# Installs what a job lacks: Debian's built packages where apt has them, the rest from CRAN.
# Usage: scripts/setup.sh JOB..., of the jobs below.
set -euo pipefail
cd "$(dirname "$0")/.."

programs=(Rscript:r-base-dev g++:g++)
fields=(Imports LinkingTo)
packages=()
system=()
for job in "${@:-none}"; do
  case $job in
    run) ;;
    build) programs+=(ccache:ccache git:git) ;;
    test)
      fields+=(Suggests)
      programs+=(pandoc:pandoc)
      # For the tests that knit reports, in Chinese and to PDF.
      system+=(fonts-noto-cjk lmodern poppler-utils)
      system+=(texlive-latex-base texlive-latex-recommended texlive-fonts-recommended)
      ;;
    check) programs+=(qpdf:qpdf tidy:tidy texi2dvi:texinfo) ;;
    routes) packages+=(remotes) programs+=(clang++:clang) ;;
    compilers)
      programs+=(x86_64-w64-mingw32-g++-posix:g++-mingw-w64-x86-64-posix clang++:clang)
      system+=(libc++-dev libc++abi-dev)
      ;;
    processors) programs+=(aarch64-linux-gnu-g++:g++-aarch64-linux-gnu qemu-aarch64:qemu-user) ;;
    windows)
      programs+=(wine:wine x86_64-w64-mingw32-gfortran-posix:gfortran-mingw-w64-x86-64-posix)
      system+=(wine64)
      ;;
    engines) system+=(mariadb-server-core) ;; # conda-forge has no MariaDB server.
    lines) packages+=(covr) ;;
    layers) packages+=(codetools) ;;
    lint)
      programs+=(clang-format:clang-format clang-tidy:clang-tidy)
      packages+=(lintr)
      ;;
    docs) packages+=(roxygen2 pkgload pkgbuild rmarkdown) programs+=(pandoc:pandoc) ;;
    bench)
      packages+=(data.table rms riskRegression Iso fdrtool)
      programs+=(cmake:cmake gfortran:gfortran)
      ;;
    *) echo "There is no job called $job." >&2 && exit 2 ;;
  esac
done

exec 9<"$0"
flock 9 # Jobs that run side by side take turns to install.

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
has_apt() { command -v apt-get >/dev/null; }

apt_updated=false
apt_update() {
  $apt_updated || as_root apt-get update -qq
  apt_updated=true
}

apt_install() {
  [ $# -gt 0 ] || return 0
  has_apt || { echo "Please install these first: $*" >&2 && exit 1; }
  apt_update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

wanted=()
for pair in "${programs[@]}"; do
  command -v "${pair%%:*}" >/dev/null || wanted+=("${pair##*:}")
done
if has_apt; then
  for name in "${system[@]}"; do
    dpkg -s "$name" >/dev/null 2>&1 || wanted+=("$name")
  done
fi
apt_install "${wanted[@]}"

missing=$(Rscript scripts/packages.R missing "${fields[@]}" "${packages[@]}")
[ -n "$missing" ] || exit 0
if has_apt; then
  apt_update
  wanted=()
  for name in $missing; do
    if apt-cache show "r-cran-${name,,}" >/dev/null 2>&1; then wanted+=("r-cran-${name,,}"); fi
  done
  apt_install "${wanted[@]}"
fi
Rscript scripts/packages.R install "${fields[@]}" "${packages[@]}"
