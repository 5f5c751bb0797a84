#!/usr/bin/env bash
# Installs the test runners that test/real/prove.test.ts proves fixes with, unless they are there already.
set -euo pipefail

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/reprise/runners"
python_packages=(pytest=9.1.1 pytest-xdist=3.8.0 pip setuptools uv)
# The newest vitest and vite that run on Node 20.
npm_packages=(vitest@4.1.12 vite@7 jest@30.5.2)
stamp="${python_packages[*]} ${npm_packages[*]}"

[[ "$(cat "$prefix/.installed" 2>/dev/null)" == "$stamp" ]] && exit
rm -rf "$prefix"
mkdir -p "$prefix"
npm install --prefix "$prefix" --no-audit --no-fund --loglevel=error --ignore-scripts "${npm_packages[@]}"
micromamba create --yes --quiet --prefix "$prefix/python" --override-channels --channel conda-forge \
  python=3.13 "${python_packages[@]}"
echo "$stamp" >"$prefix/.installed"
