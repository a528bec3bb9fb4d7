#!/usr/bin/env bash
# Installs the programs that are not on PATH where there is apt, and names them elsewhere.
#
# usage: need-programs.sh PROGRAM[:DEBIAN_PACKAGE]...
set -euo pipefail

missing=()
for need; do
    command -v "${need%:*}" > /dev/null || missing+=("${need#*:}")
done
[[ ${#missing[@]} != 0 ]] || exit 0

if ! command -v apt-get > /dev/null; then
    echo "the tests need these packages, by their Debian names: ${missing[*]}" >&2
    exit 1
fi
echo "installing ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --option Acquire::Retries=3 --option DPkg::Lock::Timeout=120)
[[ $EUID == 0 ]] || apt=(sudo "${apt[@]}")
"${apt[@]}" update
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
