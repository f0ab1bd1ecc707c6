# The shim. It holds a copy of the runtime, so that it needs only libc.
lib_LTLIBRARIES += liblttctf-preload.la

liblttctf_preload_la_SOURCES = \
	preload/dynamic.c preload/dynamic.h \
	preload/event.h \
	preload/files.c \
	preload/hosting.c \
	preload/kinds.h \
	preload/memory.c \
	preload/next.c preload/next.h \
	preload/peek.c preload/peek.h \
	preload/vfork.c \
	preload/wrap.h
liblttctf_preload_la_CFLAGS = $(IN_PROCESS_CFLAGS)
liblttctf_preload_la_LIBADD = liblttctf/libruntime.la
liblttctf_preload_la_LIBTOOLFLAGS = --tag=disable-static
liblttctf_preload_la_LDFLAGS = $(IN_PROCESS_LDFLAGS) -avoid-version -shared \
	-Wl,--version-script=$(srcdir)/preload/preload.map
EXTRA_liblttctf_preload_la_DEPENDENCIES = preload/preload.map
EXTRA_DIST += preload/preload.map
