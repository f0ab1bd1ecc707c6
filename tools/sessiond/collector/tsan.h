/* Tells ThreadSanitizer of the ordering that liburcu gives, since it cannot see into that library.
 */
#ifndef LTTCTF_SESSIOND_COLLECTOR_TSAN_H
#define LTTCTF_SESSIOND_COLLECTOR_TSAN_H

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>

#define handoff_give(object) __tsan_release(object)
#define handoff_take(object) __tsan_acquire(object)
#else
#define handoff_give(object) ((void)(object))
#define handoff_take(object) ((void)(object))
#endif

#endif
