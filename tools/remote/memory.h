/* Reads the memory of another process, without stopping it. */
#ifndef LTTCTF_REMOTE_MEMORY_H
#define LTTCTF_REMOTE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Returns how many bytes it read, which is fewer at an unmapped page. With 0, errno says why. */
size_t remote_read(int32_t pid, uint64_t address, void *to, size_t size);

#endif
