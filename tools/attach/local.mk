# Makes a running process load the shim.
noinst_LIBRARIES += tools/libattach.a

tools_libattach_a_SOURCES = \
	tools/attach/attach.c tools/attach/attach.h \
	tools/attach/refusals.c tools/attach/refusals.h \
	tools/attach/request.h \
	tools/attach/search.h \
	tools/attach/shim-file.c tools/attach/shim-file.h \
	tools/attach/tracee.c tools/attach/tracee.h \
	tools/attach/tasks.c tools/attach/tasks.h

if X86_64
tools_libattach_a_SOURCES += \
	tools/attach/frame.c tools/attach/frame.h \
	tools/attach/glibc.c tools/attach/glibc.h \
	tools/attach/moment.c tools/attach/moment.h \
	tools/attach/outcome.c tools/attach/outcome.h \
	tools/attach/pause.c tools/attach/pause.h \
	tools/attach/payload.c tools/attach/payload.h \
	tools/attach/place.c tools/attach/place.h \
	tools/attach/search.c \
	tools/attach/stub-x86_64.S tools/attach/stub.h \
	tools/attach/transfer.c tools/attach/transfer.h \
	tools/attach/waits.c tools/attach/waits.h
endif

ATTACH_LIBS = tools/libattach.a $(REMOTE_LIBS)
