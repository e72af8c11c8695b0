#!/bin/sh
# Runs for every tool call, so it starts no Python unless a session is open, and it never fails.
# vocal/session/server.py writes the file that names the Python to use.
folder=${VOCAL_RUNTIME_DIR:-/tmp/vocal-$(id -u)}
case $folder in "~"/*) folder=$HOME${folder#?} ;; esac
folder=$folder/session
[ -O "$folder" ] && [ -O "$folder/python" ] && read -r python <"$folder/python" && [ -x "$python" ] || exit 0

if [ "$1" = heard ]; then
    event=$(cat)
    case $event in *'[voice-input]'*) ;; *) exit 0 ;; esac
    printf '%s' "$event" | "$python" -I -S "${0%/*}/relay.py" "$folder/socket" "$1" 2>/dev/null
    exit 0
fi
if [ "$1" = wake ]; then
    # The host wakes the agent on status 2, which Python also gives when it can't find a script.
    "$python" -I -S "${0%/*}/relay.py" "$folder/socket" "$1"
    [ $? = 3 ] && exit 2
    exit 0
fi
[ -f "${0%/*}/relay.py" ] && exec "$python" -I -S "${0%/*}/relay.py" "$folder/socket" "$1"
exit 0
