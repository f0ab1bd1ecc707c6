# @syscalls inside the process.
liblttctf_preload_la_SOURCES += preload/syscalls/clone.h
if HAVE_ZYDIS
liblttctf_preload_la_SOURCES += \
	preload/syscalls/cache.c preload/syscalls/cache.h \
	preload/syscalls/clone.c \
	preload/syscalls/events.c preload/syscalls/events.h \
	preload/syscalls/exec.c preload/syscalls/exec.h \
	preload/syscalls/hook.c preload/syscalls/hook.h \
	preload/syscalls/rewrite.c preload/syscalls/rewrite.h \
	preload/syscalls/search.c preload/syscalls/search.h \
	preload/syscalls/site.c preload/syscalls/site.h
endif
