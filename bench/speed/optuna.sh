#!/usr/bin/env bash
# Installs the Optuna that the benchmark compares with, unless it is there already, and prints where.
set -euo pipefail

optuna_version=4.8.0
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/reprise/optuna"

if ! compgen -G "$prefix/conda-meta/optuna-$optuna_version-*.json" >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo 'micromamba is not on PATH. It installs Optuna from conda-forge for the benchmark.' >&2
    exit 1
  fi
  rm -rf "$prefix"
  micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.12 "optuna=$optuna_version" >&2
fi
echo "$prefix"
