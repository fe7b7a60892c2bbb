# shellcheck shell=bash
# For tests that drive pexplore through a terminal, in a tmux server of their own.

terminal() {
  tmux -S "$PWD/socket" -f /dev/null "$@"
}

press() {
  terminal send-keys "$@"
}

enter() {
  press -l "$1"
  press Enter
}

# Waits for a line of the screen to match; with -e first, its colours are there too.
await() {
  local try
  for ((try = 0; try < 400; try++)); do
    terminal capture-pane -p "${@:1:$#-1}" >screen
    ! grep -qE -- "${*: -1}" screen || return 0
    ! grep -q '^left with' screen || break
    sleep 0.05
  done
  fail "'${*: -1}' never showed: $(cat screen)"
}
