# What tools know of another process. The shim compiles CFI_SOURCES too.
noinst_LIBRARIES += tools/libremote.a

CFI_SOURCES = \
	liblttctf/shared/cfi/entry.c liblttctf/shared/cfi/entry.h \
	liblttctf/shared/cfi/program.c liblttctf/shared/cfi/program.h \
	liblttctf/shared/cfi/reader.h

tools_libremote_a_SOURCES = \
	$(CFI_SOURCES) \
	tools/remote/exports.c tools/remote/exports.h \
	tools/remote/file-parts.c tools/remote/file-parts.h \
	tools/remote/file.c tools/remote/file.h \
	tools/remote/frame.c tools/remote/frame.h \
	tools/remote/function-name.c tools/remote/function-name.h \
	tools/remote/go-table.c tools/remote/go-table.h \
	tools/remote/guess.c tools/remote/guess.h \
	tools/remote/jit.c tools/remote/jit.h \
	tools/remote/libunwind.c tools/remote/libunwind.h \
	tools/remote/memory.c tools/remote/memory.h \
	tools/remote/open.c tools/remote/open.h \
	tools/remote/registers.c tools/remote/registers.h \
	tools/remote/rules.c tools/remote/rules.h \
	tools/remote/space.c tools/remote/space.h \
	tools/remote/stubs.c tools/remote/stubs.h \
	tools/remote/tracefs.c tools/remote/tracefs.h \
	tools/remote/unwind.c tools/remote/unwind.h
if HAVE_LIBIBERTY
tools_libremote_a_SOURCES += liblttctf/shared/demangle.c
endif

REMOTE_LIBS = tools/libremote.a tools/libctf.la
