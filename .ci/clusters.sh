#!/usr/bin/env bash
# Installs the Ray and the Slurm that test/real/clusters starts, unless they are there already.
set -euo pipefail

ray_version=2.54.0
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/reprise/ray"

if ! compgen -G "$prefix/conda-meta/ray-default-$ray_version-*.json" >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo 'micromamba is not on PATH. It installs Ray from conda-forge for the cluster tests.' >&2
    exit 1
  fi
  rm -rf "$prefix"
  micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.11 "ray-default=$ray_version"
fi

# conda-forge's Slurm lacks the munge plugin, and does not start.
if ! hash slurmctld slurmd sbatch munged slurmdbd mariadbd my_print_defaults ip nsenter 2>/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    slurmctld slurmd slurm-client munge slurmdbd mariadb-server-core mariadb-client-core iproute2 util-linux
fi
