/* The stub's place in a process: the padding after the code of a module that is never unloaded. */
#ifndef LTTCTF_ATTACH_PLACE_H
#define LTTCTF_ATTACH_PLACE_H

#include "tools/attach/stub.h"
#include "tools/attach/tracee.h"

/* Where an earlier attach left it, or where it can go. The size is 0 if there is no room. */
struct range place_find(const struct tracee *tracee);

/* These two need the thread to be in a ptrace stop. The first does nothing if the stub is there. */
bool place_write_stub(const struct tracee *tracee, struct range place, int32_t tid);
bool place_write_word(struct range place, int32_t tid, size_t offset, uint64_t word);

static inline uint64_t place_of(struct range place, const char *label)
{
	return place.start + ((uintptr_t)label - (uintptr_t)stub_start);
}

#endif
