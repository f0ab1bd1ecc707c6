# Looking for packages, so that one run of configure names all that are missing.

# LTTCTF_MISSING(WHAT, DEBIAN-PACKAGE)
AC_DEFUN([LTTCTF_MISSING], [lttctf_missing="$lttctf_missing
  $1"
lttctf_to_install="$lttctf_to_install $2"])

# LTTCTF_REQUIRE(VARIABLE, MODULES, WHAT, DEBIAN-PACKAGE)
AC_DEFUN([LTTCTF_REQUIRE], [PKG_CHECK_MODULES([$1], [$2], [], [LTTCTF_MISSING([$3], [$4])])])

# LTTCTF_FIND(VARIABLE, MODULES): a CHECK for LTTCTF_FEATURE.
AC_DEFUN([LTTCTF_FIND], [PKG_CHECK_MODULES([$1], [$2], [found=yes], [found=no])])

# LTTCTF_FEATURE(NAME, USE, DEBIAN-PACKAGE, CHECK)
# Optional, unless --with-NAME insists. CHECK sets found=yes. Defines WITH_NAME as 1 or 0, and sets
# $with_NAME to yes or no.
AC_DEFUN([LTTCTF_FEATURE], [
m4_pushdef([choice], [with_]m4_translit([$1], [-], [_]))
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $2])])
found=no
AS_IF([test "$choice" != no], [$4])
AS_CASE([$found,$choice],
	[yes,*], [state=yes],
	[*,no], [state="no, by --without-$1"],
	[*,], [state="no; on Debian, install $3"],
	[LTTCTF_MISSING([$1, which --with-$1 asks for], [$3])])
choice=$found
AC_DEFINE_UNQUOTED(AS_TR_CPP([WITH_$1]), [$(test $found = yes && echo 1 || echo 0)],
	[1 with $1, for $2, and otherwise 0.])
lttctf_features="$lttctf_features
$(printf '  %-10s %-28s %s' '$1' '$2' "$state")"
m4_popdef([choice])])

AC_DEFUN([LTTCTF_STOP_IF_MISSING], [AS_IF([test -n "$lttctf_missing"],
	[AC_MSG_ERROR([these are missing:$lttctf_missing
On Debian: sudo apt-get install$lttctf_to_install])])])

# Shown even with --quiet, since it tells what was left out.
AC_DEFUN([LTTCTF_SUMMARY], [AS_ECHO(["
$PACKAGE_STRING, to be installed in $prefix$lttctf_features
"])])
