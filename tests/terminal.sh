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
    if grep -qE -- "${*: -1}" screen; then
      # The lines below the match may not have been drawn yet.
      sleep 0.02
      terminal capture-pane -p "${@:1:$#-1}" >screen.later
      ! grep -qE -- "${*: -1}" screen.later || mv screen.later screen
      return 0
    fi
    ! grep -q '^left with' screen || break
    sleep 0.05
  done
  fail "'${*: -1}' never showed: $(cat screen)"
}
