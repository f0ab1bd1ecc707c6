/* Names for the numbers that libc's calls take: flags, modes, signals and errno values. */
#ifndef LTTCTF_PRINT_SYMBOLS_H
#define LTTCTF_PRINT_SYMBOLS_H

#include "tools/common/buffer.h"

struct symbol;

/* The names for this field of this event, or NULL. `event` is without _begin or _end. */
const struct symbol *symbols_for(const char *event, size_t length, const char *field);

/* Writes A|B|0x40. Returns false, having written nothing, if no name applies. */
bool symbols_add(struct buffer *out, const struct symbol *symbols, uint32_t value);

/* Writes ENOENT (No such file or directory). */
void symbols_add_errno(struct buffer *out, int64_t error);

#endif
