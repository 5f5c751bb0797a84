#!/usr/bin/env bash
# Installs the Ray and the Slurm that test/real/clusters starts, unless they are there already.
set -euo pipefail

bash "$(dirname "$0")/conda.sh" ray ray-default 2.54.0 python=3.11

# conda-forge's Slurm lacks the munge plugin, and does not start.
if ! hash slurmctld slurmd sbatch munged slurmdbd mariadbd my_print_defaults ip nsenter 2>/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    slurmctld slurmd slurm-client munge slurmdbd mariadb-server-core mariadb-client-core iproute2 util-linux
fi
