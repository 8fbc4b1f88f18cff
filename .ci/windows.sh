# Runs programs on the current display, which is 1280 × 720, and looks at them.

scratch=$(mktemp -d)
running=
trap '[ -z "$running" ] || kill $running 2>/dev/null; rm -rf "$scratch"' EXIT

fail() {
    cat "$scratch/log" 2>/dev/null || true
    echo "$1" >&2
    exit 1
}

start() {
    name=$(basename "$1")
    "$@" >"$scratch/log" 2>&1 &
    running=$!
}

stop() {
    kill $running 2>/dev/null || fail "$name exited."
    wait $running || true
    running=
    if grep -E 'ERROR|panicked|WARN.*bevy_verlet2d' "$scratch/log"; then
        fail "$name logged an error."
    fi
}

# Software rendering on a busy machine can take a while to show anything.
eventually() {
    for _ in $(seq 90); do
        kill -0 $running 2>/dev/null || fail "$name exited."
        $1 && return
        sleep 0.5
    done
    fail "$name $2."
}

# A checksum of that part of the screen.
picture() {
    import -window root -crop "$1" -depth 8 rgb:- | cksum
}

is_drawn() {
    [ "$(import -window root -format %k info:)" -gt 4 ]
}

is_moving() {
    local first second
    first=$(picture "$1") && sleep 0.5 && second=$(picture "$1") && sleep 0.5
    [ "$first" != "$second" ] && [ "$second" != "$(picture "$1")" ]
}

is_still() {
    local first
    first=$(picture "$1") && sleep 1.5
    [ "$first" = "$(picture "$1")" ]
}

click() {
    xdotool mousemove "$1" "$2" sleep 0.7 mousedown 1 sleep 0.5 mouseup 1 sleep 0.7
}
