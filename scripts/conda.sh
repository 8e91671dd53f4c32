#!/usr/bin/env bash
# Runs a command with conda-forge's R, after installing whatever conda-packages.txt adds.
# Usage: scripts/conda.sh FOLDER COMMAND [ARGUMENT]...
set -euo pipefail
list=$(cd "$(dirname "$0")" && pwd)/conda-packages.txt
prefix=$1
shift

if ! command -v micromamba >/dev/null; then
  echo "This needs micromamba, which installs conda-forge's R and the database engines." >&2
  echo "Put it on your PATH (see the Mamba user guide), then run this again." >&2
  exit 1
fi

mkdir -p "$(dirname "$prefix")"
(
  flock 9 # Checkouts share the environment.
  cmp -s "$list" "$prefix/installed.txt" && exit
  if [ -d "$prefix/conda-meta" ]; then action=install; else action=create; fi
  micromamba "$action" --yes --quiet --prefix "$prefix" --override-channels -c conda-forge -f "$list"
  cp "$list" "$prefix/installed.txt"
) 9>"$prefix.lock"

# Your own Makevars and libraries belong to another R, with another compiler.
export R_MAKEVARS_USER=${list%/*}/Makevars R_LIBS_USER=$prefix/lib/R/library
# Full activation would rewrite R's Java settings on every run.
export PATH=$prefix/bin:$PATH CONDA_PREFIX=$prefix JAVA_HOME=$prefix/lib/jvm
exec "$@"
