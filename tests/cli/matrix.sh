#!/usr/bin/env bash
# One program, built in every way, must always give the same figures.
source "$(dirname "$0")/../harness.sh"
source "$(dirname "$0")/../self_profile.sh"

expect_matrix() {
  expect_matrix_functions cpu.prof "$@"
  expect_empty err
  px --json -top -lines cpu.prof "$@"
  expect_json '[.rows[] | select(.file // "" | endswith("/matrix.c")) | [.line, .cum / 1e7]] | sort' \
    '[[12,8],[19,8],[20,4],[26,16],[32,12],[34,16],[35,2],[41,30],[42,1]]'
  px --json -list='^(worker|inner)$' cpu.prof "$@"
  expect_json '[.functions[].lines[] | select(.cum > 0) | [.line, .flat / 1e7, .cum / 1e7]] | sort' \
    '[[12,8,8],[32,0,12],[34,0,16],[35,2,2]]'
  px --json -disasm='^worker$' cpu.prof "$@"
  expect_json '[.functions[].instructions[] | select(.cum > 0) | .cum / 1e7] | sort' '[2,4,8,16]'
}

check_variant() {
  echo "variant: $*" >&2
  build_matrix "$@"
  expect_matrix
}

check_linker() {
  require_programs "ld.$1"
  local flags=(gcc "-fuse-ld=$1")
  check_variant "${flags[@]}" -fPIE -pie
  check_variant "${flags[@]}" -fno-PIE -no-pie
  check_variant "${flags[@]}" -static
  check_variant "${flags[@]}" -no-pie "$2"
  check_variant "${flags[@]}" -Wl,-z,max-page-size=0x200000
  check_variant "${flags[@]}" -DWITH_DISCARDED_CODE -ffunction-sections -Wl,--gc-sections
  "${flags[@]}" -O2 -g -fPIC -shared -o libmatrix.so "$PROGRAMS/matrix.c"
  build_program "${flags[@]}" "$PROGRAMS/matrix_main.c" "$PWD/libmatrix.so"
  expect_matrix
}

test_bfd_links_in_any_layout() {
  check_linker bfd -Wl,-Ttext-segment=0x12340000
  check_variant gcc -Wl,-z,noseparate-code
  check_variant gcc -static-pie
}

test_gold_links_in_any_layout() {
  check_linker gold -Wl,-Ttext-segment=0x12340000
}

test_lld_links_in_any_layout() {
  check_linker lld -Wl,--image-base=0x12340000
}

test_mold_links_in_any_layout() {
  check_linker mold -Wl,--image-base=0x12340000
}

check_compiler() {
  local flag
  for flag in -O0 -O3 -gdwarf-3 -gdwarf-4 -gdwarf-5 -gdwarf64 -g1 -gz=zlib -ffunction-sections; do
    check_variant "$1" "$flag"
  done
}

test_gcc_writes_any_dwarf() {
  check_compiler gcc
  check_variant gcc -flto
  check_variant gcc -flto -flto-partition=max
}

test_clang_writes_any_dwarf() {
  check_compiler clang
  require_programs ld.lld
  check_variant clang -flto -fuse-ld=lld
  check_variant clang -flto=thin -fuse-ld=lld
}

test_sections_may_be_compressed_in_any_way() {
  build_matrix gcc
  local method
  for method in zlib-gnu zlib-gabi zstd; do
    objcopy --compress-debug-sections="$method" program packed || skip "objcopy lacks $method"
    expect_matrix packed
  done
}

test_address_ranges_need_no_index() {
  build_matrix gcc
  objcopy --remove-section .debug_aranges program
  expect_matrix
}

test_a_debug_link_is_followed() {
  build_matrix gcc -Wl,--build-id=none
  split_debug_file program
  mkdir .debug
  mv program.debug .debug/symbols
  objcopy --add-gnu-debuglink=.debug/symbols program
  expect_matrix
  echo altered >>.debug/symbols
  expect_no_matrix_functions cpu.prof
}

test_a_debug_file_is_found_by_build_id() {
  build_matrix gcc -Wl,--build-id
  split_debug_file program
  local id
  id=$(build_id_of program)
  mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}"
  mv program.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
  expect_no_matrix_functions cpu.prof
  expect_matrix -sysroot=root
  expect_matrix -binary_path=root/usr/lib/debug
}

test_mini_debug_info_names_functions() {
  require_programs xz
  build_matrix gcc
  split_debug_file program
  strip --strip-debug -o inner program.debug
  xz inner
  rm program.debug
  objcopy --add-section .gnu_debugdata=inner.xz program
  expect_matrix_outer_functions cpu.prof
}

move_tree() {
  mkdir moved
  mv "$@" cpu.prof moved
  cd moved || fail "cannot enter the moved tree"
}

check_dwz() {
  require_programs dwz
  build_matrix gcc "$1"
  cp program sibling
  dwz "${@:2}" -m shared.dwz -M "$PWD/shared.dwz" program sibling
  expect_matrix
  move_tree program shared.dwz
  expect_matrix
  rm shared.dwz
  px --json -top cpu.prof
  expect_json '.rows[] | select(.name == "worker") | .cum' 300000000
  expect_equal "$(grep -c shared.dwz err)" 1
}

test_a_dwz_file_is_found_after_a_move() {
  check_dwz -gdwarf-4
}

test_a_standard_supplementary_file_is_found_after_a_move() {
  check_dwz -gdwarf-5 --dwarf-5
}

build_split() {
  require_programs "$1"
  mkdir -p objects
  local name
  for name in matrix matrix_main; do
    "$@" -O2 -g -gsplit-dwarf -c -o "objects/$name.o" "$PROGRAMS/$name.c"
  done
  build_program "$1" objects/matrix_main.o objects/matrix.o
}

test_split_dwarf_is_read() {
  local compiler version
  for compiler in gcc clang; do
    for version in -gdwarf-4 -gdwarf-5; do
      build_split "$compiler" "$version"
      expect_matrix
    done
  done
  move_tree program objects
  expect_matrix
}

test_split_dwarf_is_read_from_a_package() {
  require_programs dwp llvm-dwp
  build_split gcc -gdwarf-4
  dwp -e program -o program.dwp
  rm -r objects
  expect_matrix
  build_split clang -gdwarf-5
  llvm-dwp -e program -o program.dwp
  rm -r objects
  expect_matrix
}

test_missing_split_dwarf_is_named_and_a_fifo_is_not_opened() {
  build_split gcc
  expect_matrix
  mv objects/matrix.dwo kept
  mkfifo objects/matrix.dwo
  expect_matrix_outer_functions cpu.prof
  expect_equal "$(grep -c matrix.dwo err)" 1
  mv kept objects/matrix.dwo
  expect_matrix
}

test_rust_has_its_inlined_frames() {
  require_programs rustc cc
  rustc -O -g -o program -C "link-arg=$(self_profile_object)" -C link-arg=-lc "$PROGRAMS/matrix.rs"
  ./program
  px --json -top cpu.prof
  expect_equal "$(figures 'matrix::(inner|.*work)')" 'matrix::Worker::work=2/10 matrix::inner=8/8'
  px --json -top -lines cpu.prof
  expect_json '[.rows[] | select(.flat > 0) | .line]' '[11,21]'
}

test_go_has_its_inlined_frames() {
  require_programs go
  go build -o program "$PROGRAMS/matrix.go"
  ./program
  px --json -top cpu.prof
  expect_equal "$(figures .)" 'main.(*worker).work=2/10 main.inner=8/8'
  px --json -top -lines cpu.prof
  expect_json '[.rows[] | select(.flat > 0) | .line]' '[21,29]'
}

run_tests
