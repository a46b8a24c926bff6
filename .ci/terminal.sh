# Sourced by checks after scratch.sh: drives a program in a terminal of its own.
sockets=$(mktemp -d)
terminal() { tmux -u -S "$sockets/tmux" "$@"; }
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$scratch" "$sockets"' EXIT

# start_session PROGRAM ARGUMENT…: the functions below then talk to it.
start_session() { session=$(terminal new-session -d -P -x 120 -y 50 "$@"); }
screen() { terminal capture-pane -p -t "$session"; }
press() { terminal send-keys -t "$session" "$@"; }
type_in() { press -l -- "$1"; }

# Waits until the screen has a line that matches.
shows() {
    for _ in {1..200}; do
        if grep -qxE -- "$1 *" <<<"$(screen)"; then return; fi
        sleep 0.1
    done
    fail "the screen never showed '$1':"$'\n'"$(screen)"
}
