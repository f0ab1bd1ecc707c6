/*
 * Gives all who use a runtime directory the same CLOCK_MONOTONIC, whatever time namespaces they are
 * in: that of the process that made the control file.
 */
#ifndef LTTCTF_SHARED_COMMON_CLOCK_H
#define LTTCTF_SHARED_COMMON_CLOCK_H

#include <stdbool.h>

#include "liblttctf/shared/layout.h"

struct lttctf_clock_origin lttctf_own_clock_origin(void);

/*
 * Makes lttctf_monotonic_ns() read that clock. Call it again when the namespace may have changed,
 * while there is one thread. Returns false, and changes nothing, if the offset cannot be found.
 */
bool lttctf_use_common_clock(const struct lttctf_clock_origin *common);

#endif
