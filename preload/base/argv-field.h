/* Turns an argument vector into the form of a STRING_LIST field. */
#ifndef LTTCTF_PRELOAD_BASE_ARGV_FIELD_H
#define LTTCTF_PRELOAD_BASE_ARGV_FIELD_H

#include <string.h>

/* Stops before the first string that does not fit. Returns the bytes used. */
static inline size_t argv_field_pack(char *buffer, size_t size, char *const *strings)
{
	size_t used = 0;

	for (; strings && *strings; strings++) {
		size_t length = strnlen(*strings, size - used);

		if (length == size - used)
			break;
		memcpy(buffer + used, *strings, length);
		used += length;
		buffer[used++] = '\0';
	}
	return used;
}

#endif
