/*
 * What a trace says of its process: command, modules and stacks. It is read ahead of the events,
 * since a stack may be stamped after its first use, or outside the times that were asked for.
 */
#ifndef LTTCTF_SYMBOLS_IMAGE_H
#define LTTCTF_SYMBOLS_IMAGE_H

#include "tools/ctf/read/stream.h"
#include "tools/symbols/generated.h"
#include "tools/symbols/symbols.h"

struct image {
	struct map stacks; /* by id; symbols_free() needs these two first */
	struct map callers; /* while it is read: the stacks in which others may go on, untrimmed */
	struct symbols *symbols;
	const char *command; /* this and the next are NULL if the trace does not say */
	const char *directory;
	int64_t parent_pid; /* or -1 */
	bool is_forked;
	bool is_vforked; /* so that it runs on its parent's memory */
	int64_t described_at; /* a chunk or a snapshot gives this time to all that came before it */
	struct mapping *mappings; /* the latest first */
	struct generated_code generated;
};

const struct image *image_of(struct symbols *symbols, const struct ctf_trace *trace);

/*
 * LTTng puts many processes in one trace, and tells of their modules among the other events. So
 * each process has an image of its own, by any number, which is given those events in order.
 */
struct image *image_of_process(struct symbols *symbols, size_t number);
bool image_is_lttng_module(const char *event_name);
void image_read_lttng_module(struct image *image, const struct ctf_item *event);

/* The stack of which only this return address is known. */
const struct stack *image_stack_of_caller(struct image *image, uint64_t address, int64_t time);

/* For a live trace, which has no files: reads the next packets of its journal. */
void image_read_more(struct symbols *symbols, const struct ctf_trace *trace,
		     const struct ctf_file *journal);

/* Whether the stream is the one that says all this. */
bool image_is_journal(const struct ctf_file *stream);

/* Returns NULL if the trace lacks it. */
static inline const struct stack *image_stack(const struct image *image, uint64_t id)
{
	const struct stack **stack = map_find(&image->stacks, id);

	return stack ? *stack : NULL;
}

struct location *image_location(const struct image *image, uint64_t address, int64_t time);

/* The index of the field that holds the id of an event's stack, or -1. */
int image_stack_field(const struct ctf_trace *trace, const struct ctf_event_class *class);

#endif
