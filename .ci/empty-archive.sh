#!/bin/sh
# Stands in for `ar` and `lib.exe` while type-checking other systems: writes the archive, empty.
for argument; do
    case $argument in *.a | *.lib) echo '!<arch>' > "${argument#-out:}" ;; esac
done
