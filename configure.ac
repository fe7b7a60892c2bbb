AC_INIT([pexplore], [0.1.0])
AC_CONFIG_SRCDIR([src/profile/recording.h])
: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AC_CHECK_PROG([AR], [ar], [ar])

# The probes declare functions wrongly on purpose, which -Werror would take for their absence.
given_cflags=$CFLAGS
given_ldflags=$LDFLAGS
CFLAGS="$CFLAGS -Wno-error"

AC_ARG_ENABLE([static],
  [AS_HELP_STRING([--enable-static], [build one file that runs without any library installed])])
kind=
AS_IF([test "x$enable_static" = xyes], [
  kind='static '
  STATIC_LDFLAGS=-static
  LDFLAGS="$LDFLAGS $STATIC_LDFLAGS"
  FEATURES="$FEATURES -DSTATIC_BUILD"])

# PX_FIND(header, function, libraries, if found, if not)
m4_define([PX_FIND], [
  AC_CHECK_HEADER([$1], [AC_SEARCH_LIBS([$2], [$3], [$4], [$5])], [$5], [#include <stdio.h>
#define PCRE2_CODE_UNIT_WIDTH 8])])

# PX_MISSING(project, header, Debian package). They add up, so that one message names them all.
missing=
packages=
m4_define([PX_MISSING], [
  missing="$missing
  $1 ($2)"
  packages="$packages $3"])

# PX_REQUIRE(project, header, function, libraries, Debian package)
m4_define([PX_REQUIRE], [PX_FIND([$2], [$3], [$4], [], [PX_MISSING([$1], [$2], [$5])])])

# A static library is linked before those that it needs, so it must be found after them.
# Only libdw needs bzip2.
PX_REQUIRE([glibc], [pthread.h], [pthread_create], [pthread], [libc6-dev])
PX_REQUIRE([glibc], [time.h], [timer_create], [rt], [libc6-dev])
PX_REQUIRE([glibc], [math.h], [log2], [m], [libc6-dev])
PX_REQUIRE([glibc], [dlfcn.h], [dlopen], [dl], [libc6-dev])
PX_REQUIRE([terminfo of ncurses], [termcap.h], [tgetent], [tinfo tinfow ncursesw], [libncurses-dev])
PX_REQUIRE([ncursesw 6.1], [curses.h], [wget_wch], [ncursesw], [libncurses-dev])
AS_IF([test "x$enable_static" = xyes], [
  PX_REQUIRE([bzip2], [bzlib.h], [BZ2_bzDecompress], [bz2], [libbz2-dev])])
PX_REQUIRE([GNU Readline], [readline/readline.h], [rl_callback_handler_install], [readline],
           [libreadline-dev])
PX_REQUIRE([GNU libunistring], [uniwidth.h], [uc_width], [unistring], [libunistring-dev])
PX_REQUIRE([libdeflate], [libdeflate.h], [libdeflate_gzip_decompress_ex], [deflate],
           [libdeflate-dev])
PX_REQUIRE([zlib], [zlib.h], [inflateReset], [z], [zlib1g-dev])
PX_REQUIRE([Zstandard], [zstd.h], [ZSTD_decompressStream], [zstd], [libzstd-dev])
PX_REQUIRE([liblzma of XZ Utils], [lzma.h], [lzma_stream_decoder], [lzma], [liblzma-dev])
PX_REQUIRE([libelf of elfutils], [libelf.h], [elf_errmsg], [elf], [libelf-dev])
PX_REQUIRE([libdw of elfutils], [elfutils/libdw.h], [dwarf_errmsg], [dw], [libdw-dev])
PX_REQUIRE([PCRE2], [pcre2.h], [pcre2_compile_8], [pcre2-8], [libpcre2-dev])
PX_REQUIRE([libiberty of binutils], [libiberty/demangle.h], [rust_demangle], [iberty],
           [libiberty-dev])
AC_CHECK_HEADER([xxhash.h], [], [PX_MISSING([xxHash], [xxhash.h], [libxxhash-dev])])

# PX_OPTIONAL(project, header, function, library, Debian package, what it is for)
m4_define([PX_OPTIONAL], [
  m4_pushdef([px_name], m4_tolower([$1]))
  AC_ARG_WITH(px_name, [AS_HELP_STRING([--without-]px_name, [build without $6])])
  AS_IF([test "x$with_[]px_name" != xno], [
    PX_FIND([$2], [$3], [$4], [FEATURES="$FEATURES -DHAVE_[]m4_toupper([$1])"], [
      AS_IF([test "x$with_[]px_name" = xyes], [PX_MISSING([$1], [$2], [$5])],
            [test -n "$kind"], [AC_MSG_WARN([building without $6: there is no static $1 library])],
            [AC_MSG_WARN([building without $6; to have it, install $1 ($5 on Debian)])])])])
  m4_popdef([px_name])])

PX_OPTIONAL([Zydis], [Zydis/Zydis.h], [ZydisDecoderInit], [Zydis], [libzydis-dev],
            [disassembly of the newest x86 instructions])
PX_OPTIONAL([Capstone], [capstone/capstone.h], [cs_open], [capstone], [libcapstone-dev],
            [disassembly of ARM, PowerPC and other architectures])
AC_SUBST([FEATURES])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([these ${kind}libraries or their headers are missing:$missing
On Debian or Ubuntu: apt-get install$packages
Elsewhere, install their ${kind}development packages, or set CPPFLAGS and LDFLAGS to where they are.])])

# src/symbolize/elf/elfutils_search_trees.c says what is wrong with the static libraries of elfutils 0.192.
AS_IF([test "x$enable_static" = xyes], [
  AC_CHECK_FUNC([elf_memory], [],
                [STATIC_LDFLAGS="$STATIC_LDFLAGS -Wl,--undefined=eu_search_tree_init"])])
AC_SUBST([STATIC_LDFLAGS])

CFLAGS=$given_cflags
LDFLAGS=$given_ldflags
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
