AC_PREREQ([2.71])
AC_INIT([lttctf], [0.3.0])
AC_CONFIG_SRCDIR([include/lttctf/tracepoint.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST

AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AS
AC_ARG_VAR([CC_FOR_BUILD], [in a cross build, the C compiler for this machine @<:@cc@:>@])
AS_IF([test "$cross_compiling" = yes], [: "${CC_FOR_BUILD=cc}"], [: "${CC_FOR_BUILD=$CC}"])
AC_PROG_AWK
AC_USE_SYSTEM_EXTENSIONS
: "${AR_FLAGS=cr}"
AC_SUBST([ARFLAGS], [cr])
AM_PROG_AR
LT_INIT([pic-only])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

# The shim passes optional arguments as fixed ones, which POWER's calling convention forbids.
AS_CASE([$host],
	[powerpc*], [AC_MSG_ERROR([lttctf does not support POWER])],
	[*-linux-gnu], [],
	[AC_MSG_ERROR([lttctf needs Linux with glibc])])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AC_CHECK_FUNC([statx], [], [AC_MSG_ERROR([lttctf needs glibc 2.28 or later])])
# Before glibc 2.35, compat/ stands in for what is missing.
AC_CHECK_FUNC([_dl_find_object], [], [LIBS="$LIBS -ldl -lpthread -lrt"])
AM_CONDITIONAL([OLD_GLIBC], [test "$ac_cv_func__dl_find_object" = no])

AS_IF([test -z "$PKG_CONFIG"], [LTTCTF_MISSING([pkg-config, to find the others], [pkg-config])])
LTTCTF_REQUIRE([URCU], [liburcu-mb >= 0.13 liburcu-cds], [liburcu 0.13 or later], [liburcu-dev])
LTTCTF_REQUIRE([UUID], [uuid], [libuuid], [uuid-dev])
LTTCTF_REQUIRE([INIH], [inih >= 53], [inih 53 or later], [libinih-dev])
LTTCTF_REQUIRE([FFI], [libffi >= 3.4], [libffi 3.4 or later], [libffi-dev])
LTTCTF_REQUIRE([ELF], [libelf], [libelf], [libelf-dev])
LTTCTF_REQUIRE([DW], [libdw >= 0.175], [libdw 0.175 or later], [libdw-dev])
LTTCTF_REQUIRE([CURSES], [ncursesw >= 6], [ncurses 6], [libncurses-dev])
LTTCTF_REQUIRE([HTTP], [libmicrohttpd >= 0.9.71], [libmicrohttpd 0.9.71 or later], [libmicrohttpd-dev])

# These are loaded when a trace needs them, so only their headers are used here.
LTTCTF_FEATURE([zlib], [gzip, CRC-32, --pipe, pprof], [zlib1g-dev], [LTTCTF_FIND([ZLIB], [zlib])])
LTTCTF_FEATURE([bzip2], [bzip2 compression], [libbz2-dev], [AC_CHECK_HEADER([bzlib.h], [found=yes])])
LTTCTF_FEATURE([xz], [xz compression], [liblzma-dev], [LTTCTF_FIND([XZ], [liblzma])])
LTTCTF_FEATURE([zstd], [zstd compression], [libzstd-dev], [LTTCTF_FIND([ZSTD], [libzstd])])
LTTCTF_FEATURE([openssl], [encryption, MD5, SHA-1], [libssl-dev],
	[LTTCTF_FIND([OPENSSL], [libcrypto >= 3])])
LTTCTF_FEATURE([json-c], [reading CTF 2], [libjson-c-dev], [LTTCTF_FIND([JSON], [json-c >= 0.15])])
AC_SUBST([CODECS_CFLAGS], ["$JSON_CFLAGS $ZLIB_CFLAGS $XZ_CFLAGS $ZSTD_CFLAGS $OPENSSL_CFLAGS"])

LTTCTF_FEATURE([libunwind], [unusual frames in samples], [libunwind-dev],
	[LTTCTF_FIND([UNWIND], [libunwind-generic])])
AC_DEFINE_UNQUOTED([UNWIND_LIBRARY], ["libunwind-$host_cpu.so.8"], [libunwind, for other processes.])

# The shim loads it when it has code to rewrite. Its name changes with each minor version.
LTTCTF_FEATURE([zydis], [--function, USDT, @syscalls], [libzydis-dev],
	[AS_IF([test "$host_cpu" = x86_64],
		[AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction], [found=yes])])])
AM_CONDITIONAL([HAVE_ZYDIS], [test "$with_zydis" = yes])
AS_IF([test "$with_zydis" = yes], [
	zydis_library=$($OBJDUMP -p "$($CC $LDFLAGS -print-file-name=libZydis.so)" |
		sed -n 's/^ *SONAME *//p')
	AC_DEFINE_UNQUOTED([ZYDIS_LIBRARY], ["${zydis_library:-libZydis.so}"], [Zydis's soname.])])

# The eBPF program is compiled for x86-64's kernel, with the host's copy of the kernel's headers.
AC_ARG_VAR([CLANG], [the compiler for the eBPF program @<:@clang@:>@])
: "${CLANG:=clang}"
LTTCTF_FEATURE([libbpf], [@syscalls by eBPF], [libbpf-dev and clang],
	[AS_IF([test "$host_cpu" = x86_64 && $CLANG -target bpf -xc -fsyntax-only /dev/null 2>/dev/null],
		[LTTCTF_FIND([LIBBPF], [libbpf >= 1])])])
AM_CONDITIONAL([HAVE_LIBBPF], [test "$with_libbpf" = yes])

# Debian has libiberty only as a static library.
LTTCTF_FEATURE([libiberty], [the names of Rust functions], [libiberty-dev],
	[AC_CHECK_LIB([iberty], [rust_demangle_callback], [found=yes IBERTY_LIBS=-liberty])])
AC_SUBST([IBERTY_LIBS])
AM_CONDITIONAL([HAVE_LIBIBERTY], [test "$with_libiberty" = yes])

# The HTML export carries a copy of D3 and of its licence.
AC_ARG_VAR([D3_SCRIPT], [d3.min.js of D3 5, for the HTML export])
AC_ARG_VAR([D3_LICENCE], [the text of its licence])
: "${D3_SCRIPT:=/usr/share/nodejs/d3/dist/d3.min.js}" "${D3_LICENCE:=/usr/share/doc/node-d3/copyright}"
LTTCTF_FEATURE([d3], [the HTML export], [node-d3],
	[grep -qs 'd3js.org v5\.' "$D3_SCRIPT" && test -f "$D3_LICENCE" && found=yes])
AC_DEFINE_UNQUOTED([D3_SCRIPT], ["$D3_SCRIPT"], [The copy of D3 for the HTML export.])
AC_DEFINE_UNQUOTED([D3_LICENCE], ["$D3_LICENCE"], [Its licence.])
AC_DEFINE_UNQUOTED([SOURCE_DIRECTORY], ["$srcdir"], [The source tree, from the build tree.])

LTTCTF_FEATURE([cmocka], [make check], [libcmocka-dev], [LTTCTF_FIND([CMOCKA], [cmocka])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$with_cmocka" = yes])
LTTCTF_FEATURE([lttng-ust], [LTTng in make bench], [liblttng-ust-dev],
	[LTTCTF_FIND([LTTNG_UST], [lttng-ust >= 2.13])])
AM_CONDITIONAL([HAVE_LTTNG_UST], [test "$with_lttng_ust" = yes])
LTTCTF_STOP_IF_MISSING
AM_CONDITIONAL([NEVER], [false])

# systemd looks under share/ in each of /usr, /usr/local and ~/.local, but not under ~/.local/lib.
AC_ARG_WITH([systemduserunitdir],
	[AS_HELP_STRING([--with-systemduserunitdir=DIR],
		[where the daemon's unit goes @<:@DATADIR/systemd/user@:>@])])
AS_CASE([$with_systemduserunitdir],
	[yes | ""], [userunitdir='${datadir}/systemd/user'],
	[userunitdir=$with_systemduserunitdir])
AC_SUBST([userunitdir])
AM_CONDITIONAL([INSTALL_UNIT], [test "$userunitdir" != no])

AC_ARG_ENABLE([static-tls],
	[AS_HELP_STRING([--disable-static-tls],
		[let liblttctf load where static TLS is used up, at some cost to each event])])
AM_CONDITIONAL([STATIC_TLS], [test "$enable_static_tls" != no])

AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
LTTCTF_SUMMARY
