#!/usr/bin/env bash
# Runs `cargo test` with these arguments for Windows, under Wine.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/other-systems/toolchain.sh
source tests/other-systems/toolchain.sh

tests/support/need-programs.sh wine /usr/lib/wine/wine64:wine64 x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32
export WINEPREFIX=$PWD/target/other-systems/wine WINEDEBUG=-all
mkdir -p "$WINEPREFIX"
wineboot --init
x86_64-w64-mingw32-gcc -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" \
    tests/other-systems/bcryptprimitives.c

# The tests prepare and check their projects with these programs. Linux's stand in for them, so
# scratch folders lie where both systems can name them.
programs=$WINEPREFIX/drive_c/windows
x86_64-w64-mingw32-gcc -municode -DSCRIPT="\"$PWD/tests/other-systems/host-program.sh\"" \
    -o "$programs/bash.exe" tests/other-systems/host-program.c
for name in git rg sh; do cp "$programs/bash.exe" "$programs/$name.exe"; done
wine reg add 'HKCU\Environment' /f /v TMP /d 'Z:\tmp' > /dev/null

# conda-forge has no standard library for this target, so it is built from source.
export RUSTC_BOOTSTRAP=1 CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
exec "$CARGO" test --locked -Zbuild-std --target x86_64-pc-windows-gnu --target-dir target/other-systems "$@"
