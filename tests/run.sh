#!/usr/bin/env bash
# Runs `cargo test` with these arguments, after installing the programs that the tests start.
set -euo pipefail
cd "$(dirname "$0")/.."

programs=(git node:nodejs rg:ripgrep)
if [[ $(uname) == Linux ]]; then
    programs+=(bwrap:bubblewrap cc:build-essential curl jq make openssl perl python3)
    programs+=(script:bsdutils strace unshare:util-linux)
fi
tests/support/need-programs.sh "${programs[@]}"
exec cargo test "$@"
