#!/usr/bin/env bash
# Runs `cargo test` with these arguments for Arm Linux, under qemu. Needs Linux 6.7 or later.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/other-systems/toolchain.sh
source tests/other-systems/toolchain.sh

tests/support/need-programs.sh qemu-aarch64-static:qemu-user-static aarch64-linux-gnu-gcc:crossbuild-essential-arm64
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
# The standard library is built from source, since conda-forge's may be for another compiler.
export RUSTC_BOOTSTRAP=1
# Emulated and unoptimised, a hook call would miss its deadline.
export CARGO_PROFILE_DEV_OPT_LEVEL=1
# With GLib's own allocator, qemu may hang when one of many threads forks.
export G_SLICE=always-malloc

# The tests start the binary themselves, so the kernel must know to run it through qemu. Within a
# user namespace, that registration is the tests' alone.
exec unshare --map-root-user --mount bash -ec '
    mount --types binfmt_misc none /proc/sys/fs/binfmt_misc
    cat /usr/lib/binfmt.d/qemu-aarch64.conf > /proc/sys/fs/binfmt_misc/register
    exec "$@"' - "$CARGO" test --locked -Zbuild-std --target aarch64-unknown-linux-gnu --target-dir target/other-systems "$@"
