/* Names for the numbers that libc's calls take: flags, modes, signals and errno values. */
#ifndef LTTCTF_COMMON_CONSTANTS_H
#define LTTCTF_COMMON_CONSTANTS_H

#include "tools/common/buffer.h"

struct constant;

/* The names for this field of this event, or NULL. `event` is without _begin or _end. */
const struct constant *constants_for(const char *event, size_t length, const char *field);

/* The number that has this name, such as ENOENT or O_CREAT. Returns false if none has. */
bool constants_find(const char *name, int64_t *value);

/* Writes A|B|0x40. Returns false, having written nothing, if no name applies. */
bool constants_add(struct buffer *out, const struct constant *constants, uint32_t value);

/* Writes ENOENT (No such file or directory). */
void constants_add_errno(struct buffer *out, int64_t error);

#endif
