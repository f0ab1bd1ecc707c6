# What stands in for a newer glibc. A build for 2.35 or later uses none of it.
EXTRA_DIST += compat/compat.h compat/constants.h compat/functions.h compat/include compat/loader.h

if OLD_GLIBC
AM_CPPFLAGS += -isystem $(srcdir)/compat/include -include compat/compat.h
COMPAT_BPF_FLAGS = -DFUTEX_LOCK_PI2=13
liblttctf_preload_la_SOURCES += compat/loader.c
# Before 2.34, these hold some of the functions that the shim wraps.
liblttctf_preload_la_LDFLAGS += -Wl,--push-state,--no-as-needed,-ldl,-lpthread,-lrt,-lutil,--pop-state
endif
