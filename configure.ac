AC_INIT([pexplore], [0.1.0])
AC_CONFIG_SRCDIR([src/profile/recording.h])
: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AC_CHECK_PROG([AR], [ar], [ar])

# The probes declare functions wrongly on purpose, which -Werror would take for their absence.
given_cflags=$CFLAGS
CFLAGS="$CFLAGS -Wno-error"

# Each missing library adds its Debian package, so that one message names them all.
missing=
m4_define([PX_FIND], [
  AC_CHECK_HEADER([$1], [AC_SEARCH_LIBS([$2], [$3], [$4], [$5])], [$5], [#include <stdio.h>
#define PCRE2_CODE_UNIT_WIDTH 8])])
m4_define([PX_REQUIRE], [PX_FIND([$1], [$2], [$3], [], [missing="$missing $4"])])

PX_REQUIRE([pthread.h], [pthread_create], [pthread], [libc6-dev])
PX_REQUIRE([time.h], [timer_create], [rt], [libc6-dev])
PX_REQUIRE([math.h], [log2], [m], [libc6-dev])
PX_REQUIRE([dlfcn.h], [dlopen], [dl], [libc6-dev])
PX_REQUIRE([readline/readline.h], [rl_callback_handler_install], [readline], [libreadline-dev])
PX_REQUIRE([libelf.h], [elf_memory], [elf], [libelf-dev])
PX_REQUIRE([elfutils/libdw.h], [dwarf_begin_elf], [dw], [libdw-dev])
PX_REQUIRE([pcre2.h], [pcre2_compile_8], [pcre2-8], [libpcre2-dev])
PX_REQUIRE([libiberty/demangle.h], [rust_demangle], [iberty], [libiberty-dev])
PX_REQUIRE([libdeflate.h], [libdeflate_gzip_decompress_ex], [deflate], [libdeflate-dev])
PX_REQUIRE([zlib.h], [inflateReset], [z], [zlib1g-dev])
PX_REQUIRE([zstd.h], [ZSTD_decompressStream], [zstd], [libzstd-dev])
PX_REQUIRE([lzma.h], [lzma_stream_decoder], [lzma], [liblzma-dev])
PX_REQUIRE([jansson.h], [json_loadb], [jansson], [libjansson-dev])
AC_CHECK_HEADER([xxhash.h], [], [missing="$missing libxxhash-dev"])

# PX_OPTIONAL(name, header, function, library, package, what it is for)
m4_define([PX_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [build without $6])])
  AS_IF([test "x$with_$1" != xno], [
    PX_FIND([$2], [$3], [$4], [FEATURES="$FEATURES -DHAVE_[]m4_toupper([$1])"], [
      AS_IF([test "x$with_$1" = xyes], [missing="$missing $5"],
            [AC_MSG_WARN([building without $6; to have it, install $5])])])])])

PX_OPTIONAL([zydis], [Zydis/Zydis.h], [ZydisDecoderInit], [Zydis], [libzydis-dev],
            [x86 disassembly])
PX_OPTIONAL([capstone], [capstone/capstone.h], [cs_open], [capstone], [libcapstone-dev],
            [ARM, PowerPC and other disassembly])
AC_SUBST([FEATURES])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([libraries are missing. On Debian or Ubuntu, install:$missing])])

CFLAGS=$given_cflags
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
