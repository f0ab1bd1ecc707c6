/*
 * Reads any CTF 1.8 or 2 traces as one series of events, losses and faults, in the order of time.
 * Link with `pkg-config --libs lttctf-reader`. A reader serves one thread at a time, and readers
 * share nothing. See doc/reference/reader-api.md.
 */
#ifndef LTTCTF_READER_H
#define LTTCTF_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct lttctf_reader;

/* A decoded value, to be copied freely and read only through the functions below. */
struct lttctf_value {
	uint64_t opaque[4];
};

enum lttctf_value_kind {
	LTTCTF_VALUE_NONE, /* what a lookup gives when there is no such thing */
	LTTCTF_VALUE_SIGNED,
	LTTCTF_VALUE_UNSIGNED,
	LTTCTF_VALUE_REAL,
	LTTCTF_VALUE_TEXT, /* a string, or an array or sequence of characters */
	LTTCTF_VALUE_ENUM,
	LTTCTF_VALUE_STRUCT,
	LTTCTF_VALUE_VARIANT, /* its one member is the option that was chosen */
	LTTCTF_VALUE_ARRAY /* or a sequence */
};

enum lttctf_item_kind { LTTCTF_ITEM_EVENT = 1, LTTCTF_ITEM_LOSS, LTTCTF_ITEM_FAULT };

/*
 * It lasts, with all its values and texts, until the next is asked for. What does not apply or is
 * unknown is NULL, 0 or a value of no kind; for ids and the level, -1. Members may be added.
 */
struct lttctf_item {
	enum lttctf_item_kind kind;
	int64_t time_ns; /* since the epoch */
	const char *trace; /* its directory */
	const char *file;
	int64_t pid;
	int64_t tid;
	const char *procname;
	const char *hostname;

	/* For an event. */
	const char *name;
	int log_level;
	struct lttctf_value fields;
	struct lttctf_value context;
	struct lttctf_value stream_context;
	struct lttctf_value packet_context;

	/* For a loss. */
	uint64_t discarded;
	uint64_t overwritten;
	uint64_t missing_packets;

	/* For a fault. Reading goes on with what is undamaged. */
	const char *message;
	uint64_t offset;
	unsigned int line; /* in metadata */
};

struct lttctf_reader *lttctf_reader_new(void);
void lttctf_reader_free(struct lttctf_reader *reader);

/*
 * Call these in this order, before the first item. They return 0 or a negative errno value, and
 * lttctf_reader_error() then says why. Patterns and filters are those of `lttctf print`.
 */
int lttctf_reader_set_key_file(struct lttctf_reader *reader, const char *path);
int lttctf_reader_add(struct lttctf_reader *reader, const char *directory);
int lttctf_reader_select(struct lttctf_reader *reader, const char *patterns);
int lttctf_reader_filter(struct lttctf_reader *reader, const char *expression);

const char *lttctf_reader_error(const struct lttctf_reader *reader);

/* Starts again, and gives only what is in this range. Both ends are included. */
void lttctf_reader_seek(struct lttctf_reader *reader, int64_t begin_ns, int64_t end_ns);

/* Returns NULL at the end. */
const struct lttctf_item *lttctf_reader_next(struct lttctf_reader *reader);

/* The event's field of this name, or else one of its contexts'. */
struct lttctf_value lttctf_item_field(const struct lttctf_item *item, const char *name);

/* Any value may be given to any of these. One of the wrong kind gives 0, NULL or no kind. */
enum lttctf_value_kind lttctf_value_kind_of(struct lttctf_value value);

/* Of an integer or an enumeration; the low 64 bits of a wider one. */
int64_t lttctf_value_signed(struct lttctf_value value);
uint64_t lttctf_value_unsigned(struct lttctf_value value);

/* A number's size in bits, and its bits from 64 * index up, with zeros beyond that size. */
unsigned int lttctf_value_size(struct lttctf_value value);
uint64_t lttctf_value_word(struct lttctf_value value, unsigned int index);

double lttctf_value_real(struct lttctf_value value);

/* There may be no terminator after it. */
const char *lttctf_value_text(struct lttctf_value value, size_t *length);

/* The first label whose range holds an enumeration's value. */
const char *lttctf_value_label(struct lttctf_value value);

/* The elements of an array, or the members of a structure or a variant. */
size_t lttctf_value_count(struct lttctf_value value);
struct lttctf_value lttctf_value_at(struct lttctf_value value, size_t index);
const char *lttctf_value_name_at(struct lttctf_value value, size_t index);
struct lttctf_value lttctf_value_member(struct lttctf_value value, const char *name);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
