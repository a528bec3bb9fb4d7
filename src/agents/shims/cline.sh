#!/bin/sh
# {marker}; `readignore update` overwrites it.
# A hook of your own belongs in an executable file of this name plus "{moved}".
# {path extension}
binary='{binary}'

# Cline runs the tool when a hook fails, so this script always answers, and exits with 0.
ask() {
    "$binary" hook cline 2>/dev/null || echo '{not installed}'
}

own="$0{moved}"
if [ ! -f "$own" ]; then
    ask
    exit 0
fi

payload=$(cat)
ours=$(printf '%s' "$payload" | ask)
if [ "$ours" != '{}' ]; then
    case "$ours" in
    '{"overrideInput"'*) ;;
    *)
        printf '%s\n' "$ours"
        exit 0
        ;;
    esac
fi

# The CLI runs a hook that is not executable too.
if [ -x "$own" ]; then
    theirs=$(printf '%s' "$payload" | "$own")
else
    theirs=$(printf '%s' "$payload" | bash "$own")
fi
if [ "$ours" = '{}' ] || printf '%s' "$theirs" | tr -d ' \t\r\n' | grep -q '"cancel":true'; then
    printf '%s\n' "$theirs"
else
    printf '%s\n' "$ours"
fi
exit 0
