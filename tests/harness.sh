# shellcheck shell=bash
# What every file in tests/cli sources first. Each of its functions named test_* is a test, run
# under `set -e` in an empty folder with a home of its own. The file ends with `run_tests`.

: "${BUILD:?run the tests through make check}"
SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export SOURCE
export PEXPLORE=$BUILD/pexplore
export TOOLS=$BUILD/objects/tests/tools
export PROGRAMS=$SOURCE/tests/programs
export SHARED=${SHARED:-$SOURCE/../shared}
export CORPUS=$SHARED/corpus
export LC_ALL=C.UTF-8
# Each test has a home of its own, so say where rustup's toolchains are.
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}
unset PPROF_BINARY_PATH DEBUGINFOD_URLS NO_COLOR PAGER COLUMNS XDG_CONFIG_HOME XDG_STATE_HOME

# A sanitizer's report must never pass for an ordinary failure.
export ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1 UBSAN_OPTIONS=exitcode=99

readonly SKIPPED=77

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

skip() {
  printf '%s\n' "$*" >&2
  exit "$SKIPPED"
}

require_shared() {
  [[ -d $CORPUS ]] || skip "needs the recordings in ../shared"
}

require_programs() {
  local program
  for program; do
    command -v "$program" >/dev/null || skip "needs $program"
  done
}

is_sanitized() {
  grep -q '^CFLAGS.*-fsanitize' "$BUILD/Makefile"
}

# Runs pexplore into the files `out` and `err`, and fails unless it exits with the given status.
px_exits() {
  local expected=$1 status=0
  shift
  "$PEXPLORE" "$@" >out 2>err || status=$?
  ((status == expected)) || fail "pexplore $* exited with $status, not $expected: $(cat err)"
}

px() {
  px_exits 0 "$@"
}

expect_equal() {
  [[ $1 == "$2" ]] || fail "${3:+$3: }expected '$2', got '$1'"
}

# The compact result of a jq filter on `out`; strings have no quotes, and lines are joined by spaces.
json() {
  jq -rc "$1" out | paste -sd ' '
}

expect_json() {
  expect_equal "$(json "$1")" "$2" "$1"
}

# "FLAT CUM" of the row with this name in a JSON `top`.
expect_row() {
  expect_equal "$(jq -r --arg name "$1" '.rows[] | select(.name == $name) | "\(.flat) \(.cum)"' out)" \
    "$2" "flat and cum of $1 among $(json '[.rows[:20][].name]')"
}

# "NAME=FLAT/CUM ..." for every row of a JSON `top`, in order.
expect_rows() {
  expect_json '.rows[] | "\(.name)=\(.flat)/\(.cum)"' "$1"
}

# These two take a file, and an extended regular expression.
expect_match() {
  grep -aEq -- "$2" "$1" || fail "nothing matches '$2' in $1: $(head -c 4000 "$1")"
}

expect_no_match() {
  ! grep -aE -- "$2" "$1" >&2 || fail "'$2' should not be in $1"
}

expect_empty() {
  [[ ! -s $1 ]] || fail "$1 should be empty: $(head -c 4000 "$1")"
}

run_one_test() {
  local name=$1 folder=$FILE_FOLDER/$1 sentence=${1#test_} status
  mkdir -p "$folder/home"
  (
    set -eE -o pipefail
    trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
    export HOME=$folder/home XDG_CACHE_HOME=$folder/home/.cache
    cd "$folder"
    "$name"
  ) </dev/null >"$folder.log" 2>&1
  status=$?
  sentence="$(basename "$0" .sh): ${sentence//_/ }"
  case $status in
    0) echo "ok - $sentence" ;;
    "$SKIPPED") echo "skip - $sentence ($(tail -n 1 "$folder.log"))" ;;
    *) echo "FAIL - $sentence" && sed 's/^/    /' "$folder.log" ;;
  esac
}

# ONLY=regex narrows the run to the tests whose names match.
# Tests may share what is slow to build through FILE_FOLDER, which lasts for the whole file.
run_tests() {
  local name
  FILE_FOLDER=$(mktemp -d)
  trap 'chmod -R u+w "$FILE_FOLDER"; rm -rf "$FILE_FOLDER"' EXIT
  for name in $(compgen -A function test_ | grep -E "${ONLY:-.}"); do
    run_one_test "$name"
  done
}
