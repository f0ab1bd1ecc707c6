/* Splits a shell's command line, which may be unfinished. It removes quotes and expands nothing. */
#ifndef LTTCTF_CTL_COMPLETE_WORDS_H
#define LTTCTF_CTL_COMPLETE_WORDS_H

#include <stddef.h>

struct words {
	char **items;
	size_t count; /* at least 1: the last is empty if the line ends in a space */
	size_t capacity;
};

struct words words_split(const char *line);
void words_free(struct words *words);

#endif
