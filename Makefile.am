ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir) -I$(srcdir)/include $(URCU_CFLAGS) $(UUID_CFLAGS) \
	$(CODECS_CFLAGS) $(DW_CFLAGS) $(ELF_CFLAGS) $(UNWIND_CFLAGS) $(LIBBPF_CFLAGS) $(HTTP_CFLAGS)
WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 $(WERROR)
AM_CFLAGS = -std=gnu11 $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
AM_CXXFLAGS = -std=gnu++11 $(WARNINGS)

# Code that runs inside a traced program binds its symbols at load, since the lazy resolver takes
# much stack, and is never unloaded, since sites and threads keep pointers into it. RUNTIME_CFLAGS
# is the user's, for that code alone.
IN_PROCESS_CFLAGS = $(AM_CFLAGS) -DLTTCTF_BUILDING_RUNTIME -fvisibility=hidden -fno-plt \
	-fasynchronous-unwind-tables -U_FORTIFY_SOURCE $(RUNTIME_CFLAGS)
IN_PROCESS_LDFLAGS = -no-undefined -Wl,-z,now -Wl,-z,relro -Wl,-z,nodelete

bin_PROGRAMS =
lib_LTLIBRARIES =
noinst_LIBRARIES =
noinst_LTLIBRARIES =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy .eslintrc.json LICENSE README.md abi autogen.sh doc examples scripts

pkginclude_HEADERS = include/lttctf/abi.h include/lttctf/lttctf.h include/lttctf/tracepoint.h
detaildir = $(pkgincludedir)/detail
detail_HEADERS = \
	include/lttctf/detail/classes-cxx.h \
	include/lttctf/detail/disabled.h \
	include/lttctf/detail/each.h \
	include/lttctf/detail/event.h \
	include/lttctf/detail/fields.h \
	include/lttctf/detail/nodes.h \
	include/lttctf/detail/site.h \
	include/lttctf/detail/site-assembly.h \
	include/lttctf/detail/site-portable.h \
	include/lttctf/detail/slots.h \
	include/lttctf/detail/usdt.h \
	include/lttctf/detail/values-c.h \
	include/lttctf/detail/values-cxx.h \
	include/lttctf/detail/wrappers.h

include packaging/local.mk
include liblttctf/local.mk
include preload/local.mk
include compat/local.mk
include preload/patch/local.mk
include preload/syscalls/local.mk
include tools/local.mk
include tools/remote/local.mk
include tools/attach/local.mk
include tools/scan/local.mk
include tools/sessiond/local.mk
include tools/probe/local.mk
include tools/probe/syscalls/local.mk
include tools/probe/uprobes/local.mk
include tools/ctl/local.mk
include tools/ctf/local.mk
include tools/reading.mk
include tools/suppress/local.mk
include tools/symbols/local.mk
include tools/analysis/analyzers/local.mk
include tools/analysis/local.mk
include tools/live/local.mk
include tools/view/local.mk
include tools/reader/local.mk
include tests/local.mk
include tests/bench/local.mk
include preload/call/local.mk
include preload/function/local.mk
include preload/usdt/local.mk
include tools/ctl/call/local.mk
include tests/call/local.mk
include tests/usdt/local.mk
include tests/function/local.mk
include tests/tracepoint/local.mk
include tests/record/local.mk
include tests/session/local.mk
include tests/live/local.mk
include tests/page/local.mk
include tests/unit/local.mk
include tests/valgrind/local.mk
include tests/shim/local.mk
include tests/syscalls/local.mk
include tests/report/local.mk
include tests/probe/local.mk
include tests/attach/local.mk
include tests/reader/local.mk
include tests/proof/local.mk
include tests/fuzz/local.mk
include tests/hostile/local.mk
include tests/endurance/local.mk
include tests/install/local.mk
include tests/manual/local.mk
include doc/man/local.mk
