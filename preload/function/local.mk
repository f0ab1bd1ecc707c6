# The shim's part in `record --function`.
if HAVE_ZYDIS
liblttctf_preload_la_SOURCES += \
	preload/function/backtrace.c preload/function/backtrace.h \
	preload/function/choice.c preload/function/choice.h \
	preload/function/function.h \
	preload/function/patcher.c preload/function/patcher.h \
	preload/function/record.c preload/function/record.h \
	preload/function/returns.c preload/function/returns.h \
	preload/function/safety.c preload/function/safety.h \
	preload/function/skipped.c preload/function/skipped.h \
	preload/function/span-starts.c preload/function/span-starts.h \
	preload/function/symbols.c preload/function/symbols.h

# Built apart, since it must leave the vector registers alone, and so must call no sanitizer.
# It may run in a thread that has no canary.
noinst_LTLIBRARIES += preload/function/libhooks.la
liblttctf_preload_la_LIBADD += preload/function/libhooks.la
preload_function_libhooks_la_SOURCES = preload/function/hooks.c preload/function/hooks.h
preload_function_libhooks_la_CFLAGS = $(IN_PROCESS_CFLAGS) -mgeneral-regs-only -fno-sanitize=all \
	-fno-stack-protector
endif
