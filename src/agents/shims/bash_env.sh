# shellcheck shell=bash
# {marker}; `readignore update` overwrites it.
# Starts this shell again under readignore, which masks its output. The shells below get the
# user's own start-up files, so pipes and files inside the command keep real values.
unset BASH_ENV ZDOTDIR
if [ -n "${READIGNORE_OWN_BASH_ENV-}" ]; then export BASH_ENV="$READIGNORE_OWN_BASH_ENV"; fi
if [ -n "${READIGNORE_OWN_ZDOTDIR-}" ]; then export ZDOTDIR="$READIGNORE_OWN_ZDOTDIR"; fi
unset READIGNORE_OWN_BASH_ENV READIGNORE_OWN_ZDOTDIR
if [ -n "${BASH_EXECUTION_STRING+set}" ]; then
    if shopt -q login_shell; then options=-lc; else options=-c; fi
    exec '{binary}' wrap -- "$BASH" "$options" "$BASH_EXECUTION_STRING" "$0" "$@"
fi
# shellcheck source=/dev/null
if [ -f "${BASH_ENV-}" ]; then . "$BASH_ENV"; fi
