# shellcheck shell=bash
# For tests whose programs write their own profiles, through tests/programs/self_profile.h.

# The path of the object file to link with. It is built once, without debug information.
self_profile_object() {
  local object=$FILE_FOLDER/self_profile.o
  [[ -f $object ]] || cc -O1 -fPIC -c -o "$object" "$PROGRAMS/self_profile.c"
  echo "$object"
}

# Usage: build_program COMPILER [FLAG|SOURCE...]. Builds ./program, and runs it to get cpu.prof.
build_program() {
  require_programs cc "$1"
  "$1" -O2 -g -I "$PROGRAMS" -o program "${@:2}" "$(self_profile_object)"
  ./program
}

# The same for matrix.c.
build_matrix() {
  build_program "$1" "$PROGRAMS/matrix.c" "$PROGRAMS/matrix_main.c" "${@:2}"
}

# Moves the debug information of a binary into NAME.debug, and strips it.
split_debug_file() {
  objcopy --only-keep-debug "$1" "$1.debug"
  strip "$1"
}

build_id_of() {
  readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# "NAME=FLAT/CUM ..." in samples, sorted, for the rows of a JSON `top` that match a pattern.
figures() {
  json "[.rows[] | select(.name | test(\"$1\")) | \"\(.name)=\(.flat / 1e7)/\(.cum / 1e7)\"] | sort[]"
}

readonly MATRIX_FUNCTIONS='^(inner|middle|complain|worker|outer|main)\\b'

# Both take pexplore's arguments.
expect_matrix_functions() {
  px --json -top "$@"
  expect_equal "$(figures "$MATRIX_FUNCTIONS")" \
    'complain=16/16 inner=8/8 main=0/31 middle=4/12 outer=1/31 worker=2/30' "$(cat err)"
}

expect_matrix_outer_functions() {
  px --json -top "$@"
  expect_equal "$(figures "$MATRIX_FUNCTIONS")" \
    'complain=16/16 main=0/31 outer=1/31 worker=14/30' "$(cat err)"
}

expect_no_matrix_functions() {
  px --json -top "$@"
  expect_nothing "$(figures "$MATRIX_FUNCTIONS")"
}
