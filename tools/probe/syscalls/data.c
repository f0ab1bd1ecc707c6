#include "tools/probe/syscalls/data.h"

#include <limits.h>
#include <sys/param.h>
#include <sys/socket.h>

static size_t copy(struct witness *witness, void *to, uint64_t address, size_t size)
{
	const void *bytes = address && size ? witness->memory.view(&witness->memory, address, &size,
								   LTTCTF_VIEW_BYTES) :
					      NULL;

	if (bytes)
		memcpy(to, bytes, size);
	return bytes ? size : 0;
}

static size_t copy_vector(struct witness *witness, char *to, uint64_t vector, size_t count,
			  size_t wanted)
{
	struct iovec part;
	size_t size = 0;

	for (size_t i = 0;
	     i < MIN(count, IOV_MAX) && size < wanted &&
	     copy(witness, &part, vector + i * sizeof(part), sizeof(part)) == sizeof(part);
	     i++) {
		size_t length = MIN(part.iov_len, wanted - size);
		size_t got = copy(witness, to + size, (uintptr_t)part.iov_base, length);

		size += got;
		if (got < length)
			break;
	}
	return size;
}

/* Under MSG_TRUNC, a stream drops the bytes that it counts. */
static bool is_dropped(struct witness *witness, const struct lttctf_syscall *row,
		       const uint64_t *arguments)
{
	int fd = (int)arguments[0];
	const struct descriptor *socket;

	for (int i = 0; strncmp(row->name, "recv", 4) == 0 && i < LTTCTF_SYSCALL_ARGUMENTS; i++) {
		if (row->arguments[i].names != LTTCTF_NAMES_MESSAGE || !(arguments[i] & MSG_TRUNC))
			continue;
		socket = witness->describe(witness, fd, witness->identify(witness, 0, fd));
		return !socket || socket->type == SOCK_STREAM;
	}
	return false;
}

struct data data_of_call(struct witness *witness, const struct lttctf_syscall_call *call,
			 int64_t result, size_t limit)
{
	const struct lttctf_syscall *row = &lttctf_syscalls[lttctf_syscall_row(call->number)];
	int index = lttctf_syscall_data_argument(row);
	const uint64_t *argument = &call->arguments[index];
	uint8_t kind = row->arguments[index].kind;
	size_t wanted = MIN((size_t)result, limit);
	struct data data = { witness_room(limit), 0 };
	struct mmsghdr first = { 0 };

	if (result <= 0 || is_dropped(witness, row, call->arguments))
		return data;
	if (kind == LTTCTF_ARG_BYTES_IN || kind == LTTCTF_ARG_BYTES_OUT) {
		data.size = copy(witness, data.bytes, argument[0], MIN(wanted, argument[1]));
	} else if (kind == LTTCTF_ARG_VECTOR_IN || kind == LTTCTF_ARG_VECTOR_OUT) {
		data.size = copy_vector(witness, data.bytes, argument[0], (uint32_t)argument[1],
					wanted);
	} else {
		bool is_one = kind != LTTCTF_ARG_MESSAGES;

		copy(witness, &first, argument[0], is_one ? sizeof(first.msg_hdr) : sizeof(first));
		data.size = copy_vector(witness, data.bytes, (uintptr_t)first.msg_hdr.msg_iov,
					first.msg_hdr.msg_iovlen,
					is_one ? wanted : MIN(first.msg_len, limit));
	}
	return data;
}
