# shellcheck shell=bash
# Prints scripts for tests/tools/write_perf_data. A record takes its time, process, thread, event id
# and period from these variables, so that `PID=2 sample ...` changes them for one record.

export TIME=1 PID=100 TID='' ID=1 PERIOD=1

readonly KERNEL_CONTEXT=-128 USER_CONTEXT=-512 KERNEL_MODE=1 USER_MODE=2
readonly WITH_READ=0x10 WITH_CHAIN=0x20 WITH_RAW=0x400 WITH_BRANCHES=0x800 WITH_COPY=0x3000
readonly BASIC_FIELDS=0x10107 # identifier, address, thread, time and period
export KERNEL_CONTEXT WITH_READ WITH_RAW WITH_BRANCHES WITH_COPY

write_perf_data() {
  "$TOOLS/write_perf_data" "$@"
}

# event TYPE CONFIG [MORE_FIELDS READ_FORMAT REGISTER_MASK MAX_STACK BRANCH_SAMPLE_TYPE]
event() {
  echo "event $1 $2 $ID $((BASIC_FIELDS | ${3:-0})) ${*:4}"
}

# cpu-clock with frame-pointer chains, which are cut at the depth LIMIT.
clock_event() {
  event 1 0 "$WITH_CHAIN" 0 0 "${LIMIT:-0}"
}

thread_fields() {
  echo "u32:$PID u32:${TID:-$PID}"
}

# kernel_record TYPE MISC FIELD...
kernel_record() {
  echo "record $* $(thread_fields) $TIME $ID"
}

# map START SIZE OFFSET PATH
map() {
  kernel_record 10 "$USER_MODE" "$(thread_fields)" "$1 $2 $3" 0 "${INODE:-0}" "${GENERATION:-0}" u32:5 u32:2 "text:$4"
}

# map_kernel START SIZE OFFSET PATH
map_kernel() {
  kernel_record 1 "$KERNEL_MODE" u32:-1 u32:0 "$1 $2 $3 text:$4"
}

# The executable segments of a program that was linked without PIE.
map_program() {
  local type offset address size flags
  readelf -lW "$1" | while read -r type offset address _ size _ flags; do
    [[ $type != LOAD || $flags != *E* ]] || map "$address" "$size" "$offset" "$PWD/$1"
  done
}

rename() {
  kernel_record 3 0 "$(thread_fields)" "text:$1"
}

execute() {
  kernel_record 3 0x2000 "$(thread_fields)" "text:$1"
}

# fork_from PARENT
fork_from() {
  kernel_record 7 0 "u32:$PID u32:$1 u32:${TID:-$PID} u32:$1 $TIME"
}

# raw_sample MODE ADDRESS FIELD...
raw_sample() {
  echo "record 9 $1 $ID $2 $(thread_fields) $TIME $PERIOD ${*:3}"
}

# sample ADDRESS CALLER...
sample() {
  raw_sample "$USER_MODE" "$1" $(($# + 1)) "$USER_CONTEXT" "$@"
}

# kernel_sample ADDRESS WORD...
kernel_sample() {
  raw_sample "$KERNEL_MODE" "$1" $(($# + 1)) "$KERNEL_CONTEXT" "$@"
}

# name_event NAME: for the event $ID.
name_event() {
  echo "record 78 0 2 $ID text:$1"
}

# ksymbol START SIZE NAME [IS_REMOVAL]
ksymbol() {
  kernel_record 17 0 "$1 u32:$2 u16:1 u16:${4:-0} text:$3"
}

finish_round() {
  echo "record 68 0"
}

# string_feature NUMBER TEXT
string_feature() {
  echo "feature $1 u32:$((${#2} / 8 * 8 + 8)) text:$2"
}

# build_id_fields DIGITS PATH
build_id_fields() {
  echo "u32:-1 hex:${1}00000000 text:$2"
}

# The folded stacks in `out`, sorted, each argument being one line.
expect_stacks() {
  expect_equal "$(grep -v '^# ' out | sort)" "$(printf '%s\n' "$@" | sort)" stacks
}

# The classes of `coverage` in `out` that have any weight, such as "broken=1 complete=2".
expect_classes() {
  expect_json '.stacks | to_entries | sort_by(.key)[] | select(.value > 0) | "\(.key)=\(.value)"' "$1"
}
