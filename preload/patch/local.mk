# Rewriting the code of loaded modules.
if HAVE_ZYDIS
liblttctf_preload_la_SOURCES += \
	preload/patch/decode.c preload/patch/decode.h \
	preload/patch/file.c preload/patch/file.h \
	preload/patch/foreign.c preload/patch/foreign.h \
	preload/patch/import.c preload/patch/import.h \
	preload/patch/module.c preload/patch/module.h \
	preload/patch/origin.h \
	preload/patch/patcher.c preload/patch/patcher.h \
	preload/patch/stub.c preload/patch/stub.h \
	preload/patch/stub-library.c preload/patch/stub-library.h \
	preload/patch/targets.c preload/patch/targets.h \
	preload/patch/vectors.c preload/patch/vectors.h \
	preload/patch/window.c preload/patch/window.h

lib_LTLIBRARIES += liblttctf-stubs.la
liblttctf_stubs_la_SOURCES = preload/patch/stub-memory-x86_64.S
liblttctf_stubs_la_CFLAGS = $(IN_PROCESS_CFLAGS)
liblttctf_stubs_la_LIBTOOLFLAGS = --tag=disable-static
liblttctf_stubs_la_LDFLAGS = $(IN_PROCESS_LDFLAGS) -avoid-version -shared \
	-Wl,--exclude-libs,ALL
if HAVE_LIBIBERTY
liblttctf_stubs_la_SOURCES += liblttctf/shared/demangle.c liblttctf/shared/demangle.h
liblttctf_stubs_la_LIBADD = $(IBERTY_LIBS)
endif
endif
