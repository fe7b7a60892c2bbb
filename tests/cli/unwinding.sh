#!/usr/bin/env bash
# The unwinder, on stacks that a program copied from itself at a known place.
source "$(dirname "$0")/../harness.sh"
# shellcheck source=../perf_records.sh
source "$SOURCE/tests/perf_records.sh"

# What differs between architectures: the registers that snapshot.c saves, as perf's mask, and where
# the instruction pointer is among them.
ARCHITECTURE=x86_64 SAVED_REGISTERS=0xf001c2 INSTRUCTION_POINTER_OFFSET=24 EMULATOR=()

build() {
  require_programs "${COMPILER:=gcc}"
  [[ $(uname -m) == x86_64 ]] || skip "needs x86-64"
  "$COMPILER" -O2 -fomit-frame-pointer -pthread "$@" -o snapshot "$PROGRAMS/snapshot.c"
}

build_for_arm64() {
  require_programs qemu-aarch64
  ARCHITECTURE=aarch64 SAVED_REGISTERS=0x1fff80000 INSTRUCTION_POINTER_OFFSET=104
  EMULATOR=(qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu)
  COMPILER=aarch64-linux-gnu-gcc build "$@"
}

# The argument gives the sample's registers and stack, in the words of write_perf_data.
script_of_snapshot() {
  local range permissions offset path
  event 1 0 $((WITH_CHAIN | WITH_COPY)) 0 "$SAVED_REGISTERS"
  string_feature 6 "${STATED_ARCHITECTURE:-$ARCHITECTURE}"
  while read -r range permissions offset _ _ path; do
    [[ $permissions != ??x? ]] ||
      map "0x${range%-*}" $((0x${range#*-} - 0x${range%-*})) "0x$offset" "${path:-//anon}"
  done <maps
  raw_sample 2 "0x$(od -An -tx8 -j"$INSTRUCTION_POINTER_OFFSET" -N8 state | tr -d ' ')" 0 2 \
    "${1:-file:state}"
}

# record ROUTE [BYTES [LAYOUT]]
record() {
  "${EMULATOR[@]}" ./snapshot "$1" "${2:-32768}"
  script_of_snapshot | write_perf_data "${3:-}" >perf.data
}

# The one stack matches an expression, and has a class.
expect_stack() {
  px -noinlines -c folded perf.data
  expect_match out "$1 1\$"
  px --json -c coverage perf.data
  expect_classes "$2=1"
}

test_a_stack_without_frame_pointers_reaches_the_entry_point() {
  local flags
  for flags in -pie -static '-g -fno-asynchronous-unwind-tables'; do
    # shellcheck disable=SC2086
    build $flags
    record plain
    expect_stack '^_start;.*;main;plain;leaf' complete
  done
}

test_clangs_code_unwinds_too() {
  COMPILER=clang build
  record realigned
  expect_stack '^_start;.*;main;realigned;leaf' complete
}

test_a_stripped_program_is_complete() {
  build -s
  record plain
  expect_stack '^\[snapshot\+.*(;\[snapshot\+0x[0-9a-f]+\]){3}' complete
}

test_expressions_signals_and_threads_are_followed() {
  build
  record realigned
  expect_stack '^_start;.*;main;realigned;leaf' complete
  record signal
  expect_stack '^_start;.*;main;trapping;handler;leaf' complete
  record thread
  expect_stack '^[^;]+;[^;]+;worker;leaf' complete
}

test_only_the_copy_limits_the_depth() {
  build
  record deep 32768 compressed
  expect_stack '^_start;.*;main;(deep;)+leaf' complete
  px -c folded perf.data
  expect_equal "$(tr ';' '\n' <out | grep -c '^deep$')" 1000
  record deep 1024
  expect_stack '^(deep;)+leaf' truncated
  record plain 8
  expect_stack '^leaf' truncated
}

test_a_copy_that_the_kernel_cut_short_needs_no_larger_size() {
  build
  record deep 1024
  px --json -c coverage perf.data
  expect_match out 'Copy more'
  # The last word says how many of the bytes were copied.
  { head -c -8 state && printf '\0\2\0\0\0\0\0\0'; } >shorter && mv shorter state
  script_of_snapshot | write_perf_data >perf.data
  expect_stack '^(deep;)+leaf' truncated
  expect_match out 'A larger copy cannot help'
}

test_generated_code_is_crossed_by_its_frame_pointer_or_not_at_all() {
  build
  record framed-generated
  expect_stack '^_start;.*;main;generated;\[anon[^;]*;leaf' complete
  record generated
  expect_stack '^\[anon[^;]*;leaf' broken
}

test_without_the_binary_the_stack_is_unknown() {
  build -fno-omit-frame-pointer
  record plain
  rm snapshot
  expect_stack '\[snapshot\]' unknown
}

test_a_copy_of_another_architecture_keeps_its_leaf() {
  build
  STATED_ARCHITECTURE=riscv64 record plain
  expect_stack '^leaf' unknown
}

test_arm64_unwinds_without_frame_pointers() {
  local flags
  for flags in -pie -static '-g -fno-asynchronous-unwind-tables -fno-unwind-tables'; do
    # shellcheck disable=SC2086
    build_for_arm64 $flags
    record plain
    expect_stack '^_start;.*;main;plain;leaf' complete
  done
}

# The interrupted function has no frame, so its return address is only in the link register.
test_arm64_follows_signals_threads_and_generated_code() {
  build_for_arm64 -static
  record realigned
  expect_stack '^_start;.*;main;realigned;leaf' complete
  record signal
  expect_stack '^_start;.*;main;trapping;handler;leaf' complete
  record thread
  expect_stack '^thread_start;start_thread;worker;leaf' complete
  record deep 1024
  expect_stack '^(deep;)+leaf' truncated
  build_for_arm64 -fno-omit-frame-pointer
  record framed-generated
  expect_stack '^_start;.*;main;generated;\[anon[^;]*;leaf' complete
  record generated
  expect_stack '^\[anon[^;]*;leaf' broken
}

# A static program lies below 16 MiB, and a signature fills the bits from 48 on.
readonly SIGNED_ADDRESS='^00([0-9a-f][1-9a-f]|[1-9a-f]0)000000([0-9a-f]{6})$'

test_arm64_return_addresses_may_be_signed() {
  local protection
  for protection in standard pac-ret+leaf+b-key; do
    build_for_arm64 -static -mbranch-protection=$protection
    record signal
    expect_stack '^_start;.*;main;trapping;handler;leaf' complete
    record deep 32768
    od -An -v -tx8 -w8 state | tr -d ' ' >words
    expect_match words "$SIGNED_ADDRESS"
    expect_stack '^_start;.*;main;(deep;)+leaf' complete
  done
  # On a kernel with 39-bit addresses, the signature reaches down to bit 39.
  script_of_snapshot "$(sed -E -e "s/$SIGNED_ADDRESS/00\\1a58000\\2/" -e 's/^/0x/' words | paste -sd ' ')" |
    write_perf_data >perf.data
  expect_stack '^_start;.*;main;(deep;)+leaf' complete
}

run_tests
