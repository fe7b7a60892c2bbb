# shellcheck shell=bash
# What the tests of the readers share. Sourced in place of harness.sh.
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

# Writes little-endian words, or big-endian ones if ORDER is "big". Usage: words SIZE VALUE...
words() {
  local size=$1 value byte shift
  for value in "${@:2}"; do
    for ((byte = 0; byte < size; byte++)); do
      shift=$byte
      [[ ${ORDER:-} != big ]] || shift=$((size - 1 - byte))
      printf '%b' "\\x$(printf %02x $((value >> 8 * shift & 255)))"
    done
  done
}

top_of() {
  px --json -c "${2:-top}" "$1"
}

# Takes a file, and "TYPE/UNIT=TOTAL" for each of its sample types. It must not count as damaged.
expect_totals() {
  px --json -c info -c coverage "$1"
  expect_json '.sample_types[]? | "\(.type)/\(.unit)=\(.total)"' "${*:2}"
  expect_no_match out damaged_file
}

# Takes a file, and the total of its default sample type.
expect_damaged() {
  px --json -c coverage "$1"
  expect_json '[.total, any(.findings[]; .kind == "damaged_file")]' "[$2,true]"
}

expect_refused() {
  px_exits 2 -c top "$1"
  expect_match err "$2"
}

# The file must read the same however an editor has saved it.
expect_same_when_resaved() {
  local copy
  top_of "$1"
  mv out expected
  sed 's/$/\r/' "$1" >crlf
  tr '\n' '\r' <"$1" >lone-cr
  sed G "$1" >blank-lines
  sed 's/$/  /' "$1" >trailing-blanks
  printf '%s' "$(cat "$1")" >no-final-newline
  { printf '\xef\xbb\xbf' && cat "$1"; } >byte-order-mark
  for copy in crlf lone-cr blank-lines trailing-blanks no-final-newline byte-order-mark; do
    top_of "$copy"
    expect_equal "$(cat out)" "$(cat expected)" "$copy"
    expect_no_match err 'cut|damage'
  done
}
