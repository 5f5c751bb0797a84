#!/usr/bin/env bash
# Installs the PyTorch that test/real/cora.test.ts trains with, unless it is there already.
set -euo pipefail

pytorch_version=2.14.1
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/reprise/pytorch"

if ! compgen -G "$prefix/conda-meta/pytorch-cpu-$pytorch_version-*.json" >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo 'micromamba is not on PATH. It installs PyTorch from conda-forge for the Cora test.' >&2
    exit 1
  fi
  rm -rf "$prefix"
  micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.13 scipy "pytorch-cpu=$pytorch_version"
fi
