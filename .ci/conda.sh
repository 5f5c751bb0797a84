#!/usr/bin/env bash
# conda.sh <directory> <package> <version> [<other package>…]
# Installs from conda-forge into that directory of Reprise's cache, unless the version is there already, and prints where.
set -euo pipefail

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/reprise/${1:?}"
package=$2 version=$3
shift 3

if ! compgen -G "$prefix/conda-meta/$package-$version-*.json" >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH. It installs $package from conda-forge." >&2
    exit 1
  fi
  rm -rf "$prefix"
  micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" "$package=$version" >&2
fi
echo "$prefix"
