#!/usr/bin/env bash
# The Linux half of host-program.c. Wine's drive Z: is the root folder.
#
# usage: host-program.sh INPUT OUTPUT ERRORS PROGRAM FOLDER NAME=VALUE... -- ARGUMENT...
set -euo pipefail

words=()
for word; do
    if [[ $word =~ ^([^=]*=)?[Zz]:([\\/].*)$ ]]; then
        word=${BASH_REMATCH[1]}${BASH_REMATCH[2]//\\//}
    fi
    words+=("$word")
done
set -- "${words[@]}"

exec < "$1" > "$2" 2> "$3"
program=$(basename "${4//\\//}" .exe)
cd "$5"
shift 5
variables=()
while [[ $1 != -- ]]; do
    variables+=("$1")
    shift
done
shift

# Linux's git would take a drive for a host.
variables+=(PATH=/usr/local/bin:/usr/bin:/bin GIT_ALLOW_PROTOCOL=file)
run() { env --ignore-environment "${variables[@]}" "$program" "$@"; }
if [[ $program == git && " $* " == *" rev-parse "* ]]; then
    # As Git for Windows prints a folder.
    run "$@" | sed 's|^/|Z:/|'
else
    run "$@"
fi
