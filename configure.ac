AC_PREREQ([2.71])
AC_INIT([lttctf], [0.1.0])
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
AC_CHECK_FUNC([_dl_find_object], [],
	[AC_MSG_ERROR([lttctf needs glibc 2.35 or later])])

PKG_CHECK_MODULES([URCU], [liburcu-mb >= 0.13 liburcu-cds], [],
	[AC_MSG_ERROR([liburcu 0.13 or later is missing; on Debian, install liburcu-dev])])
PKG_CHECK_MODULES([UUID], [uuid], [],
	[AC_MSG_ERROR([libuuid is missing; on Debian, install uuid-dev])])
PKG_CHECK_MODULES([INIH], [inih >= 53], [],
	[AC_MSG_ERROR([inih is missing; on Debian, install libinih-dev])])
PKG_CHECK_MODULES([FFI], [libffi >= 3.4], [],
	[AC_MSG_ERROR([libffi 3.4 or later is missing; on Debian, install libffi-dev])])
PKG_CHECK_MODULES([ELF], [libelf], [],
	[AC_MSG_ERROR([libelf is missing; on Debian, install libelf-dev])])
# These are loaded when a trace needs them, so only their headers are used here.
PKG_CHECK_MODULES([CODECS], [zlib liblzma libzstd libcrypto >= 3], [],
	[AC_MSG_ERROR([a compression library or OpenSSL 3 is missing; on Debian, install zlib1g-dev liblzma-dev libzstd-dev libssl-dev])])
AC_CHECK_HEADER([bzlib.h], [],
	[AC_MSG_ERROR([libbz2 is missing; on Debian, install libbz2-dev])])
PKG_CHECK_MODULES([DW], [libdw >= 0.175], [],
	[AC_MSG_ERROR([libdw is missing; on Debian, install libdw-dev])])

# The HTML export carries a copy of D3 and of its licence.
AC_ARG_VAR([D3_SCRIPT], [d3.min.js of D3 5, for the HTML export])
AC_ARG_VAR([D3_LICENCE], [the text of its licence])
: "${D3_SCRIPT:=/usr/share/nodejs/d3/dist/d3.min.js}" "${D3_LICENCE:=/usr/share/doc/node-d3/copyright}"
AS_IF([grep -qs 'd3js.org v5\.' "$D3_SCRIPT" && test -f "$D3_LICENCE"], [],
	[AC_MSG_WARN([the HTML export needs D3 5; on Debian, install node-d3, or set D3_SCRIPT and D3_LICENCE])
	D3_SCRIPT=/dev/null D3_LICENCE=/dev/null])
AC_DEFINE_UNQUOTED([D3_SCRIPT], ["$D3_SCRIPT"], [The copy of D3 for the HTML export.])
AC_DEFINE_UNQUOTED([D3_LICENCE], ["$D3_LICENCE"], [Its licence.])
AC_DEFINE_UNQUOTED([SOURCE_DIRECTORY], ["$srcdir"], [The source tree, from the build tree.])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
	[AC_MSG_WARN([the tests need cmocka; on Debian, install libcmocka-dev])])
# Only `make bench` uses it, and says so when it is missing.
PKG_CHECK_MODULES([LTTNG_UST], [lttng-ust >= 2.13], [have_lttng_ust=yes], [have_lttng_ust=no])
AM_CONDITIONAL([HAVE_LTTNG_UST], [test "$have_lttng_ust" = yes])

AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
