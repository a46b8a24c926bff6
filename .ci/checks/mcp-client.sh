#!/usr/bin/env bash
# The official MCP client completes a round on each protocol revision.
set -euo pipefail

tools="$PWD/target/mcp-client"
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$tools" \
    @modelcontextprotocol/client@2.6.0 ajv@8.21.0
cp .ci/checks/mcp-client.mjs "$tools/"
node "$tools/mcp-client.mjs"
