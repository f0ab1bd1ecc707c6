#include "tools/sessiond/family.h"

#include "tools/common/alloc.h"

/* Bounds the table that a damaged key can make us allocate. */
#define MOST_GUESTS (UINT32_C(1) << 24)

struct trace *family_trace_of(struct family *family, const struct lttctf_owner *process)
{
	uint32_t key = process->process_key;

	if (key > buffer_file_live_header(family->file)->last_guest_key || key > MOST_GUESTS)
		return NULL;
	family->by_key = xgrow(family->by_key, &family->capacity, (size_t)key + 1, sizeof(void *));
	if (!family->by_key[key])
		family->by_key[key] =
			trace_create(family->session, family->file->header.program, process);
	return family->by_key[key];
}

struct trace *family_own_trace(struct family *family)
{
	const struct lttctf_buffer_header *header = &family->file->header;
	struct lttctf_owner process = { .pid = header->pid, .parent_pid = header->parent_pid };

	return family_trace_of(family, &process);
}

void family_finish(struct family *family)
{
	family_own_trace(family);
	for (size_t key = 0; key < family->capacity; key++) {
		if (family->by_key[key])
			trace_finish(family->by_key[key]);
	}
	free(family->by_key);
}
