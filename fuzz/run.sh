#!/bin/sh
# Fuzzes one target inside a sandbox. Usage: fuzz/run.sh TARGET [libFuzzer option or input file]...
set -eu
fuzz=$(cd "$(dirname "$0")" && pwd)
target=${1:?name a target: policy, payload, shell, settings, mask, twin or wire}
shift

# The product's own lock file, so that the same versions of the parsers are tried.
cp "$fuzz/../Cargo.lock" "$fuzz/Cargo.lock"
cargo fuzz build --fuzz-dir "$fuzz" --sanitizer none --codegen-units 16 "$target"
binary=$fuzz/target/$(rustc --print host-tuple)/release/$target

mkdir -p "$fuzz/corpus/$target" "$fuzz/artifacts/$target"
inputs="/fuzz/corpus/$target /fuzz/seeds/$target"
for argument; do
    case $argument in -*) ;; *) inputs= ;; esac
done

# Inputs name paths at random, so the target sees only the system's programs and an empty home folder.
# shellcheck disable=SC2086 # $inputs is two words or none
exec bwrap --unshare-all --die-with-parent --clearenv --proc /proc --dev /dev --tmpfs /tmp \
    --ro-bind /usr /usr --ro-bind-try /bin /bin --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64 \
    --ro-bind "$binary" /fuzz/target --ro-bind "$fuzz/seeds" /fuzz/seeds \
    --bind "$fuzz/corpus" /fuzz/corpus --bind "$fuzz/artifacts" /fuzz/artifacts --chdir /fuzz \
    --tmpfs /home/dev --setenv HOME /home/dev --setenv PATH /usr/bin:/bin --setenv READIGNORE_FUZZ_SCRATCH 1 \
    /fuzz/target -max_total_time=600 -max_len=4096 -timeout=4 -artifact_prefix="/fuzz/artifacts/$target/" \
    "$@" $inputs
