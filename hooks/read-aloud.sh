#!/bin/sh
# Runs after every reply, so it starts no Python while read-aloud is off, and never waits for it.
# vocal/host/switch.py makes the flag file.
event=$(cat)
folder=${VOCAL_DATA_DIR:-${XDG_CONFIG_HOME:-$HOME/.config}/vocal}
case $folder in "~"/*) folder=$HOME${folder#?} ;; esac
[ -f "$folder/read-aloud" ] || exit 0

(
    trap '' HUP
    printf '%s' "$event" | sh "${0%/*}/../bin/vocal" read-aloud hook --quiet 2>"$folder/read-aloud.log"
) </dev/null >/dev/null 2>&1 &
exit 0
