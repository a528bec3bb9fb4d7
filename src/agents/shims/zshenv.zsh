# {marker}; `readignore update` overwrites it.
# Starts this shell again under readignore, which masks its output. The shells below get the
# user's own start-up files, so pipes and files inside the command keep real values.
unset BASH_ENV ZDOTDIR
if [ -n "${READIGNORE_OWN_BASH_ENV-}" ]; then export BASH_ENV="$READIGNORE_OWN_BASH_ENV"; fi
if [ -n "${READIGNORE_OWN_ZDOTDIR-}" ]; then export ZDOTDIR="$READIGNORE_OWN_ZDOTDIR"; fi
unset READIGNORE_OWN_BASH_ENV READIGNORE_OWN_ZDOTDIR
if [ -n "${ZSH_EXECUTION_STRING+set}" ]; then
    if [[ -o login ]]; then flags=-lc; else flags=-c; fi
    exec '{binary}' wrap -- "${ZSH_ARGZERO#-}" "$flags" "$ZSH_EXECUTION_STRING"
fi
if [ -f "${ZDOTDIR:-$HOME}/.zshenv" ]; then . "${ZDOTDIR:-$HOME}/.zshenv"; fi
