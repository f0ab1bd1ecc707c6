# The runtime. Its first part has no state, and the tools use it too.
noinst_LTLIBRARIES += liblttctf/libshared.la liblttctf/libruntime.la
lib_LTLIBRARIES += liblttctf.la

liblttctf_libshared_la_SOURCES = \
	liblttctf/descriptor.c \
	liblttctf/glob.c \
	liblttctf/rules.c \
	liblttctf/rundir.c \
	liblttctf/sys.c
liblttctf_libshared_la_CFLAGS = $(IN_PROCESS_CFLAGS)

liblttctf_libruntime_la_SOURCES = \
	liblttctf/call-table.h \
	liblttctf/clock.h \
	liblttctf/descriptor.h \
	liblttctf/doorbell.h \
	liblttctf/emit.c liblttctf/emit.h \
	liblttctf/file.c liblttctf/file.h \
	liblttctf/filter-bind.c \
	liblttctf/filter-code.h \
	liblttctf/filter-operand.h \
	liblttctf/filter-run.c \
	liblttctf/filter-table.c \
	liblttctf/filter.h \
	liblttctf/glob.h \
	liblttctf/host.h \
	liblttctf/journal.c liblttctf/journal.h \
	liblttctf/layout.h \
	liblttctf/load.c \
	liblttctf/lock.c liblttctf/lock.h \
	liblttctf/nesting.c liblttctf/nesting.h \
	liblttctf/plan.c liblttctf/plan.h \
	liblttctf/process.c liblttctf/process.h \
	liblttctf/record.c liblttctf/record.h \
	liblttctf/region.c liblttctf/region.h \
	liblttctf/registry.c liblttctf/registry.h \
	liblttctf/ring.c liblttctf/ring.h \
	liblttctf/rules.h \
	liblttctf/rundir.h \
	liblttctf/settings.c liblttctf/settings.h \
	liblttctf/shim.h \
	liblttctf/site.c liblttctf/site.h \
	liblttctf/snapshot.c \
	liblttctf/span.c \
	liblttctf/sweep.c \
	liblttctf/sys.h \
	liblttctf/text.h \
	liblttctf/thread.c liblttctf/thread.h \
	liblttctf/verdict.c liblttctf/verdict.h
liblttctf_libruntime_la_CFLAGS = $(IN_PROCESS_CFLAGS)
liblttctf_libruntime_la_LIBADD = liblttctf/libshared.la

# What the shim has no use for.
liblttctf_la_SOURCES = \
	liblttctf/declare.c \
	liblttctf/declared.c liblttctf/declared.h \
	liblttctf/pool.c liblttctf/pool.h \
	liblttctf/printf.c
liblttctf_la_CFLAGS = $(IN_PROCESS_CFLAGS)
liblttctf_la_LIBADD = liblttctf/libruntime.la
liblttctf_la_LDFLAGS = $(IN_PROCESS_LDFLAGS) -version-info 1:0:0 \
	-Wl,--version-script=$(srcdir)/liblttctf/liblttctf.map
EXTRA_liblttctf_la_DEPENDENCIES = liblttctf/liblttctf.map
EXTRA_DIST += liblttctf/liblttctf.map
