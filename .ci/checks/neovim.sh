#!/usr/bin/env bash
# The language server in headless Neovim, set up as docs/editors.md says.
set -euo pipefail

# Debian's Neovim is older than that set-up needs.
prefix="$PWD/target/neovim"
[ -x "$prefix/bin/nvim" ] ||
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge nvim
NVIM_BINARY="$prefix/bin/nvim" cargo test --locked --test it lsp::neovim:: -- --ignored
