/* Copies the program's memory into a record. An eBPF program cannot bring a page in. */
#ifndef LTTCTF_PROBE_SYSCALLS_MEMORY_BPF_H
#define LTTCTF_PROBE_SYSCALLS_MEMORY_BPF_H

#include "tools/probe/syscalls/output.bpf.h"

#define MAX_ITEMS 256
#define SOCKET_ADDRESS_SIZE 128

struct vector {
	__u64 base;
	__u64 length;
};

/* A struct mmsghdr, which begins with a struct msghdr. */
struct message {
	__u64 name;
	__u32 name_length;
	__u64 vector;
	__u64 vector_count;
	__u64 control[3];
	__u32 length;
};

#define MESSAGE_HEADER_SIZE __builtin_offsetof(struct message, length)

/* Returns the size of the region, or 0. */
CHECKED_ONCE int copy_region(__u32 key, __u64 address, __u64 size, int is_string)
{
	struct draft *draft = get_draft(key);
	struct wire_region *region;
	long result;

	if (!draft || !address || draft->size > DRAFT_ROOM)
		return 0;
	region = (void *)&draft->bytes[at_most(draft->size, DRAFT_ROOM)];
	size = at_most(size, WIRE_PAGE);
	if (is_string)
		result = bpf_probe_read_user_str(region + 1, size, (void *)address);
	else
		result = bpf_probe_read_user(region + 1, size, (void *)address) ?: size;
	if (result < 0) {
		draft->call.flags |= WIRE_HAS_FAULT;
		return 0;
	}
	*region = (struct wire_region){ address, result };
	draft->size += sizeof(*region) + (result + 7) / 8UL * 8;
	return result;
}

/* It goes page by page, so that it gets all that lies before a missing one. */
CHECKED_ONCE int copy_bytes(__u32 key, __u64 address, __u64 size)
{
	for (int i = 0; size && i <= WIRE_MAX_DATA / WIRE_PAGE; i++) {
		__u64 part = at_most(size, WIRE_PAGE - address % WIRE_PAGE);

		if (!copy_region(key, address, part, false))
			break;
		address += part;
		size -= part;
	}
	return 0;
}

CHECKED_ONCE int copy_strings(__u32 key, __u64 address)
{
	const struct draft *draft = get_draft(key);
	__u64 enough;

	if (!draft)
		return 0;
	copy_bytes(key, address, WIRE_MAX_DATA);
	enough = draft->size + 2 * WIRE_PAGE;
	for (int i = 0; i < MAX_ITEMS && draft->size < enough; i++) {
		__u64 string = 0;

		bpf_probe_read_user(&string, sizeof(string), (__u64 *)address + i);
		if (!string)
			break;
		copy_region(key, string, WIRE_PAGE, true);
	}
	return 0;
}

CHECKED_ONCE int copy_vector(__u32 key, __u64 address, __u64 count, __u64 size)
{
	for (int i = 0; i < MAX_ITEMS && i < count && size; i++) {
		struct vector item;

		if (bpf_probe_read_user(&item, sizeof(item), (void *)address))
			break;
		item.length = at_most(item.length, size);
		copy_region(key, address, sizeof(item), false);
		copy_bytes(key, item.base, item.length);
		address += sizeof(item);
		size -= item.length;
	}
	return 0;
}

CHECKED_ONCE int copy_message(__u32 key, __u32 kind, __u64 address, __u64 data_size)
{
	__u64 size = kind == COPY_DATA_MESSAGES ? sizeof(struct message) : MESSAGE_HEADER_SIZE;
	struct message message = { 0 };

	copy_region(key, address, size, false);
	bpf_probe_read_user(&message, size, (void *)address);
	if (kind == COPY_MESSAGE_NAME)
		return copy_bytes(key, message.name,
				  at_most(message.name_length, SOCKET_ADDRESS_SIZE));
	if (kind == COPY_DATA_MESSAGES)
		data_size = at_most(data_size, message.length);
	return copy_vector(key, message.vector, message.vector_count, data_size);
}

/* Carries out one step of a plan, for the call in the draft. */
CHECKED_ONCE int copy_argument(__u32 key, __u32 kind, __u64 index, __u64 size)
{
	const struct wire_shared *settings = get_shared();
	const struct draft *draft = get_draft(key);
	__u64 address, next, moved;

	if (!draft || !settings)
		return 0;
	address = draft->call.arguments[at_most(index, 5)];
	next = draft->call.arguments[at_most(index + 1, 5)];
	moved = draft->call.result > 0 ? draft->call.result : 0;
	switch (kind) {
	case COPY_STRING:
	case COPY_PATH:
		return copy_region(key, address, WIRE_PAGE, true);
	case COPY_STRINGS:
		return copy_strings(key, address);
	case COPY_FIXED:
		return copy_bytes(key, address, size);
	case COPY_SIZED:
		return copy_bytes(key, address, at_most((__u32)next, size));
	case COPY_RESULT:
		return copy_bytes(key, address, at_most(moved * size, WIRE_MAX_DATA));
	case COPY_DATA:
		return copy_bytes(key, address,
				  at_most(at_most(moved, next), settings->data_limit));
	case COPY_DATA_VECTOR:
		return copy_vector(key, address, next, at_most(moved, settings->data_limit));
	case COPY_DATA_MESSAGES:
		return copy_message(key, kind, address, moved ? settings->data_limit : 0);
	default:
		return copy_message(key, kind, address, at_most(moved, settings->data_limit));
	}
}

static __always_inline void copy_arguments(__u32 key, const struct wire_copy *copies)
{
	for (int i = 0; i < WIRE_COPIES && copies[i].kind; i++)
		copy_argument(key, copies[i].kind, copies[i].argument, copies[i].size);
}

#endif
