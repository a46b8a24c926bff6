#!/usr/bin/env bash
# The official MCP client completes a round on each protocol revision.
set -euo pipefail

npm ci --silent --no-audit --no-fund --ignore-scripts --prefix .ci
node .ci/checks/mcp-client.mjs
