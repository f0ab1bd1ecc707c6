# The shim's part in `record --call`. Built apart, since it alone has cleanups for unwinders to run.
noinst_LTLIBRARIES += preload/call/libcall.la
liblttctf_preload_la_LIBADD += preload/call/libcall.la

preload_call_libcall_la_SOURCES = \
	preload/call/bind.c preload/call/bind.h \
	preload/call/closure.c preload/call/closure.h \
	preload/call/dladdr.c \
	preload/call/function.c preload/call/function.h \
	preload/call/libraries.c preload/call/libraries.h \
	preload/call/span.c preload/call/span.h \
	preload/call/start.c preload/call/start.h \
	preload/call/values.c preload/call/values.h
preload_call_libcall_la_CFLAGS = $(IN_PROCESS_CFLAGS) $(FFI_CFLAGS) -fexceptions
