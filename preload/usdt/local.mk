# The shim's part in USDT probes. A hook must leave the vector registers alone, and may run
# in a thread that has no canary.
if HAVE_ZYDIS
noinst_LTLIBRARIES += preload/usdt/libhook.la
liblttctf_preload_la_LIBADD += preload/usdt/libhook.la
liblttctf_preload_la_SOURCES += \
	preload/usdt/notice.h \
	preload/usdt/patcher.c \
	preload/usdt/record.c preload/usdt/record.h
endif
liblttctf_preload_la_SOURCES += preload/usdt/patcher.h

preload_usdt_libhook_la_SOURCES = preload/usdt/enter.S preload/usdt/hit.c preload/usdt/hit.h \
	preload/usdt/probe.h
preload_usdt_libhook_la_CFLAGS = $(IN_PROCESS_CFLAGS) -mgeneral-regs-only -fno-sanitize=all \
	-fno-stack-protector
