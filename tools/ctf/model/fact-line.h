/*
 * What a trace knows of itself: how it was recorded, and how its process ended. These facts are
 * lines in a dot file, which other readers ignore. doc/reference/format.md lists them.
 */
#ifndef LTTCTF_CTF_MODEL_FACT_LINE_H
#define LTTCTF_CTF_MODEL_FACT_LINE_H

#include "tools/common/buffer.h"

#define CTF_FACTS_NAME ".recording"
/* It stands in for the filters of an encrypted trace, which may name the very values to hide. */
#define CTF_HIDDEN_FILTER "hidden"
#define CTF_MAX_FACT_VALUES 6

/* `types` has a letter for each value: s for a text, which may be NULL, or n for an int64_t. */
void ctf_fact_add(struct buffer *out, const char *kind, const char *types, ...);

/* Starts with its first two members. The owner frees `text.data`. */
struct ctf_fact_reader {
	const char *next;
	const char *end;

	/* These describe the line last read. A value that it lacks is empty. */
	const char *line;
	const char *kind;
	const char *values[CTF_MAX_FACT_VALUES];
	struct buffer text;
};

static inline struct ctf_fact_reader ctf_fact_reader_of(const struct buffer *lines)
{
	return (struct ctf_fact_reader){ .next = lines->data,
					 .end = lines->data ? lines->data + lines->size : NULL };
}

/* Returns false if no whole line is left. */
bool ctf_fact_next(struct ctf_fact_reader *reader);

static inline bool ctf_fact_is(const struct ctf_fact_reader *reader, const char *kind)
{
	return strcmp(reader->kind, kind) == 0;
}

/* No fact has a negative number, so a damaged one is read as 0. */
static inline int64_t ctf_fact_number(const struct ctf_fact_reader *reader, size_t index)
{
	int64_t number = strtoll(reader->values[index], NULL, 10);

	return number > 0 ? number : 0;
}

#endif
