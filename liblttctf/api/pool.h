/* Small blocks of memory, packed closely, for code that may not use the heap. */
#ifndef LTTCTF_API_POOL_H
#define LTTCTF_API_POOL_H

#include <stddef.h>

/* Returns zeroed memory, aligned to a cache line, or NULL. */
void *lttctf_pool_alloc(size_t size);

void lttctf_pool_free(void *block, size_t size);

#endif
