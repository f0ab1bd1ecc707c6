# The shim. It holds a copy of the runtime, so that it needs only libc.
lib_LTLIBRARIES += liblttctf-preload.la

liblttctf_preload_la_SOURCES = \
	preload/address.c preload/address.h \
	preload/descriptors.c \
	preload/dynamic.c preload/dynamic.h \
	preload/event.h \
	preload/exec.c \
	preload/follow.c preload/follow.h \
	preload/functions.c \
	preload/hosting.c \
	preload/introduce.c \
	preload/kinds.h \
	preload/launch.c preload/launch.h \
	preload/library-list.c preload/library-list.h \
	preload/load-hook.c \
	preload/locks.c \
	preload/memory.c \
	preload/modules.c preload/modules.h \
	preload/net.c \
	preload/next.c preload/next.h \
	preload/notices.c preload/notices.h \
	preload/object.c preload/object.h \
	preload/operators.c preload/operators.h \
	preload/order.h \
	preload/pack.h \
	preload/path.c preload/path.h \
	preload/paths.c \
	preload/peek.c preload/peek.h \
	preload/plain-libc.c \
	preload/processes.c \
	preload/segments.c preload/segments.h \
	preload/shell.c \
	preload/spawn.c \
	preload/stacks/capture.c preload/stacks/capture.h \
	preload/stacks/cfi-program.c preload/stacks/cfi-program.h \
	preload/stacks/cfi-reader.h \
	preload/stacks/cfi.c preload/stacks/cfi.h \
	preload/stacks/rule-cache.c preload/stacks/rule-cache.h \
	preload/stacks/trail.h \
	preload/stacks/unwind.c preload/stacks/unwind.h \
	preload/stdio-hooks.c preload/stdio-hooks.h \
	preload/streams.c \
	preload/threads.c \
	preload/transfers.c \
	preload/vfork.c \
	preload/waits.c \
	preload/wrap.h
liblttctf_preload_la_CFLAGS = $(IN_PROCESS_CFLAGS)
liblttctf_preload_la_LIBADD = liblttctf/libruntime.la
liblttctf_preload_la_LIBTOOLFLAGS = --tag=disable-static
liblttctf_preload_la_LDFLAGS = $(IN_PROCESS_LDFLAGS) -avoid-version -shared \
	-Wl,--version-script=$(srcdir)/$(PRELOAD_MAP)
EXTRA_liblttctf_preload_la_DEPENDENCIES = $(PRELOAD_MAP)
EXTRA_DIST += preload/preload.map preload/preload-x86_64.map

if X86_64
PRELOAD_MAP = preload/preload-x86_64.map
else
PRELOAD_MAP = preload/preload.map
endif
