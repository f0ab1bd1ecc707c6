/* Turns the ways in which only CTF 2 stores a value into plain values. See struct ctf_storage. */
#ifndef LTTCTF_CTF_MODEL_STORED_H
#define LTTCTF_CTF_MODEL_STORED_H

#include <sys/types.h>

#include "tools/ctf/model/types.h"

/* `size` is from 1 to 64. */
uint64_t ctf_reverse_bits(uint64_t bits, unsigned int size);

/* The result starts on a byte, and zeros fill its last one. Both buffers need CTF_SLACK. */
void ctf_reverse_wide(char *to, const char *from, unsigned int at, unsigned int size,
		      bool is_big_endian);

/* Returns the number's size in bytes, or 0 if it goes on, or -1 if 64 bits cannot hold it. */
ssize_t ctf_read_leb128(const char *bytes, size_t size, bool is_signed, uint64_t *number);

/* Writes at most `size` / 2 * 3 bytes and a terminator, and returns the length. */
size_t ctf_wide_text_to_utf8(const struct ctf_type *type, const char *bytes, size_t size, char *to);

#endif
