# The runtime. Its first part has no state, and the tools use it too.
noinst_LTLIBRARIES += liblttctf/libshared.la liblttctf/libruntime.la liblttctf/libsyscalls.la
lib_LTLIBRARIES += liblttctf.la

liblttctf_libshared_la_SOURCES = \
	liblttctf/shared/attach-entry.h \
	liblttctf/shared/call-table.h \
	liblttctf/shared/clock.h \
	liblttctf/shared/common-clock.c liblttctf/shared/common-clock.h \
	liblttctf/shared/descriptor.c liblttctf/shared/descriptor.h \
	liblttctf/shared/doorbell.h \
	liblttctf/shared/filter-code.h \
	liblttctf/shared/filter-operand.h \
	liblttctf/shared/function-event.c liblttctf/shared/function-event.h \
	liblttctf/shared/function-pattern.c liblttctf/shared/function-pattern.h \
	liblttctf/shared/glob.c liblttctf/shared/glob.h \
	liblttctf/shared/lineage.c liblttctf/shared/lineage.h \
	liblttctf/shared/go-notice.h \
	liblttctf/shared/guest.c liblttctf/shared/guest.h \
	liblttctf/shared/exit-scan.h \
	liblttctf/shared/layout.h \
	liblttctf/shared/open-spans.h \
	liblttctf/shared/rules.c liblttctf/shared/rules.h \
	liblttctf/shared/rundir.c liblttctf/shared/rundir.h \
	liblttctf/shared/site-state.h \
	liblttctf/shared/socket-address.c liblttctf/shared/socket-address.h \
	liblttctf/shared/string-builder.h \
	liblttctf/shared/stub-layout.h \
	liblttctf/shared/sys.c liblttctf/shared/sys.h \
	liblttctf/shared/usdt-argument.c liblttctf/shared/usdt-argument.h \
	liblttctf/shared/usdt-event.c liblttctf/shared/usdt-event.h \
	liblttctf/shared/usdt-file.c liblttctf/shared/usdt-file.h \
	liblttctf/shared/usdt-name.c liblttctf/shared/usdt-name.h
liblttctf_libshared_la_CFLAGS = $(IN_PROCESS_CFLAGS)

# For the shim and the tools. It needs libshared.la.
liblttctf_libsyscalls_la_SOURCES = \
	liblttctf/shared/syscalls/describe.c liblttctf/shared/syscalls/describe.h \
	liblttctf/shared/syscalls/exec-gate.c liblttctf/shared/syscalls/exec-gate.h \
	liblttctf/shared/syscalls/slots.c liblttctf/shared/syscalls/slots.h \
	liblttctf/shared/syscalls/table.c liblttctf/shared/syscalls/table.h \
	liblttctf/shared/syscalls/way.h
liblttctf_libsyscalls_la_CFLAGS = $(IN_PROCESS_CFLAGS)

liblttctf_libruntime_la_SOURCES = \
	liblttctf/api/snapshot.c \
	liblttctf/buffer/buffer-file.c liblttctf/buffer/buffer-file.h \
	liblttctf/buffer/descriptor-table.c liblttctf/buffer/descriptor-table.h \
	liblttctf/buffer/lock.c liblttctf/buffer/lock.h \
	liblttctf/buffer/record.c liblttctf/buffer/record.h \
	liblttctf/buffer/ring.c liblttctf/buffer/ring.h \
	liblttctf/buffer/window.c liblttctf/buffer/window.h \
	liblttctf/emit/clock-fence.h \
	liblttctf/emit/conditions-check.c liblttctf/emit/conditions-check.h \
	liblttctf/emit/emit.c liblttctf/emit/emit.h \
	liblttctf/emit/open-requests.c liblttctf/emit/open-requests.h \
	liblttctf/emit/quick.h \
	liblttctf/emit/site.c \
	liblttctf/emit/timed-triggers.c liblttctf/emit/timed-triggers.h \
	liblttctf/emit/span.c liblttctf/emit/span-id.h \
	liblttctf/filter/bind.c \
	liblttctf/filter/conditions.c liblttctf/filter/conditions.h \
	liblttctf/filter/filter.h \
	liblttctf/filter/run.c \
	liblttctf/filter/table.c \
	liblttctf/process/init.c liblttctf/process/init.h \
	liblttctf/process/journal.c liblttctf/process/journal.h \
	liblttctf/process/nesting.c liblttctf/process/nesting.h \
	liblttctf/process/primary-runtime.h \
	liblttctf/process/process.c liblttctf/process/process.h \
	liblttctf/process/settings.c liblttctf/process/settings.h \
	liblttctf/process/shim-hooks.h \
	liblttctf/process/stale-files.c liblttctf/process/stale-files.h \
	liblttctf/process/thread-list.c liblttctf/process/thread-list.h \
	liblttctf/process/thread.c liblttctf/process/thread.h
liblttctf_libruntime_la_CFLAGS = $(IN_PROCESS_CFLAGS)
liblttctf_libruntime_la_LIBADD = liblttctf/libshared.la

# What the shim has no use for.
liblttctf_la_SOURCES = \
	liblttctf/api/dynamic-declare.c \
	liblttctf/api/dynamic-event.c liblttctf/api/dynamic-event.h \
	liblttctf/api/pool.c liblttctf/api/pool.h \
	liblttctf/api/printf.c
liblttctf_la_CFLAGS = $(IN_PROCESS_CFLAGS)
if STATIC_TLS
liblttctf_la_LIBADD = liblttctf/libruntime.la
else
# The runtime is compiled a second time, since the shim's copy must not call malloc().
liblttctf_la_SOURCES += $(liblttctf_libruntime_la_SOURCES)
liblttctf_la_CFLAGS += -DLTTCTF_DYNAMIC_TLS
liblttctf_la_LIBADD = liblttctf/libshared.la
endif
liblttctf_la_LDFLAGS = $(IN_PROCESS_LDFLAGS) -version-info 2:0:1 \
	-Wl,--version-script=$(srcdir)/liblttctf/liblttctf.map
EXTRA_liblttctf_la_DEPENDENCIES = liblttctf/liblttctf.map
EXTRA_DIST += liblttctf/liblttctf.map
