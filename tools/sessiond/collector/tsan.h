/* Tells ThreadSanitizer of the ordering in liburcu, which it cannot see into. */
#ifndef LTTCTF_SESSIOND_COLLECTOR_TSAN_H
#define LTTCTF_SESSIOND_COLLECTOR_TSAN_H

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>

#define tsan_release(object) __tsan_release(object)
#define tsan_acquire(object) __tsan_acquire(object)
#else
#define tsan_release(object) ((void)(object))
#define tsan_acquire(object) ((void)(object))
#endif

#endif
