#!/usr/bin/env bash
# Installs the PyTorch that test/real/cora.test.ts trains with, unless it is there already.
set -euo pipefail

bash "$(dirname "$0")/conda.sh" pytorch pytorch-cpu 2.14.1 python=3.13 scipy
