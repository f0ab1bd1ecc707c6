/* The uprobes that one session wants in one file. */
#ifndef LTTCTF_PROBE_UPROBES_PLAN_H
#define LTTCTF_PROBE_UPROBES_PLAN_H

#include "liblttctf/shared/usdt-argument.h"
#include "tools/common/map.h"
#include "tools/common/pairs.h"
#include "tools/probe/event-type.h"
#include "tools/remote/file.h"

/* For each session. Some kernels take 50 ms to remove one, and the process is slowed until then. */
#define MAX_UPROBES 500

/* A function's end is seen at its exits, since a return probe would break exceptions and fibres. */
enum uprobe_kind {
	UPROBE_USDT,
	UPROBE_ENTRY, /* its last argument is the return address */
	UPROBE_RETURN, /* these two have that, and then rax or the jump's register */
	UPROBE_JUMP,
};

struct uprobe {
	enum uprobe_kind kind;
	uint64_t address; /* these are the file's own */
	uint64_t semaphore; /* or 0 */
	/* All have a known place. One with a symbol has an address of the file's in `offset`. */
	struct lttctf_usdt_arguments arguments;
	uint32_t strings;
	const struct event_type *type; /* NULL for an exit */

	uint64_t span_key; /* of half a USDT span */
	const struct event_type *end_with_result; /* or NULL; these four are of an entry */
	uint8_t result;
	const struct event_type *end_without_result;
	bool starts_loop;
	uint64_t body; /* a jump within these bytes is no exit */
	uint64_t body_size;
};

/* Starts with its first four members. */
struct plan {
	unsigned int session;
	struct remote_file *file;
	const char *path; /* these two last only while it is being made */
	int32_t pid;

	struct uprobe *items;
	size_t count;
	size_t capacity;
	struct pairs notices; /* whose values follow a program's name */
};

void plan_usdt(struct plan *plan);

/* `request` has the `function` and `prototype` pairs of tools/protocol/probe.h. `matched` gains the
 * indexes of those that name some function. */
void plan_functions(struct plan *plan, const struct pairs *request, struct map *matched);

/* The result lasts until the next call. */
struct uprobe *plan_add(struct plan *plan, enum uprobe_kind kind, uint64_t address);

void plan_add_notice(struct plan *plan, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* The one type with that descriptor. It may be new, so rules_choose() must follow. */
const struct event_type *plan_type(const struct lttctf_descriptor *descriptor);

/* Where the address lies in the file, if it is in a segment with these PF_ flags; or 0. */
uint64_t plan_file_offset(const struct plan *plan, uint64_t address, uint32_t flags);

#endif
