#!/usr/bin/env bash
# Installs the agent CLIs that test/real/agents drives. What is already there is left alone.
set -euo pipefail
cd "$(dirname "$0")"

cache="${XDG_CACHE_HOME:-$HOME/.cache}/reprise/agents"
claude_version=2.1.358
codex_version=0.177.4
# dsh does not start on Node 20.
dsh_node_version=24.16

# once NAME STAMP COMMAND…: runs the command in an empty directory, unless it has succeeded there with this stamp.
once() {
  local directory="$cache/$1" stamp="$2"
  shift 2
  [[ "$(cat "$directory/.installed" 2>/dev/null)" == "$stamp" ]] && return
  rm -rf "$directory"
  mkdir -p "$directory"
  (cd "$directory" && "$@")
  echo "$stamp" >"$directory/.installed"
}

from_npm() { npm install --prefix . --no-audit --no-fund --loglevel=error "$@"; }

# The manifest names dsh's peers too, since it crashes with their newest versions.
dsh_manifest="$PWD/dsh.package.json"
install_dsh() {
  cp "$dsh_manifest" package.json
  from_npm --legacy-peer-deps --ignore-scripts
}

install_node() {
  micromamba create --yes --quiet --prefix "$PWD/env" --override-channels --channel conda-forge "nodejs=$dsh_node_version"
}

once claude "$claude_version" from_npm "@anthropic-ai/claude-code@$claude_version"
once codex "$codex_version" from_npm "@openai/codex@$codex_version"
once node "$dsh_node_version" install_node
once dsh "$(cksum <"$dsh_manifest")" install_dsh
