#include "preload/event/data.h"

#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "liblttctf/process/process.h"
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/safe-read.h"
#include "preload/base/scratch.h"
#include "preload/base/seccomp.h"
#include "preload/event/longer-site.h"

struct bytes {
	const void *start;
	size_t size;
	void *copy; /* if they had to be joined */
	size_t copy_size;
};

static bool read_object(void *to, const void *from, size_t size)
{
	return safe_can_read(from, size) && memcpy(to, from, size);
}

/* A call may count bytes that it never touched, as a write to /dev/null does. */
static struct bytes in_buffer(const void *start, size_t size)
{
	return (struct bytes){ start, .size = safe_readable_size(start, size) };
}

static struct bytes in_vector(const struct iovec *vector, size_t count, size_t wanted)
{
	struct bytes joined = { .copy_size = wanted };
	struct iovec part;

	for (size_t i = 0;
	     i < count && joined.size < wanted && read_object(&part, &vector[i], sizeof(part));
	     i++) {
		size_t size = MIN(part.iov_len, wanted - joined.size);
		struct bytes piece = in_buffer(part.iov_base, size);

		if (size == wanted)
			return piece;
		if (piece.size && !joined.copy)
			joined.start = joined.copy =
				wanted > SCRATCH_SIZE ? lttctf_map_private(wanted) : scratch_take();
		if (piece.size && !joined.copy)
			return piece;
		if (piece.size)
			memcpy((char *)joined.copy + joined.size, piece.start, piece.size);
		joined.size += piece.size;
		if (piece.size < size)
			break;
	}
	return joined;
}

static struct bytes find_bytes(const struct data_source *source, size_t limit)
{
	size_t wanted = MIN((size_t)source->result, limit);
	bool is_one = source->kind == DATA_IN_MESSAGE;
	struct mmsghdr first;

	if (source->result <= 0)
		return (struct bytes){ 0 };
	if (source->kind == DATA_IN_BUFFER)
		return in_buffer(source->start, MIN(wanted, source->count));
	if (source->kind == DATA_IN_VECTOR)
		return in_vector(source->start, source->count, wanted);
	if (!read_object(&first, source->start, is_one ? sizeof(first.msg_hdr) : sizeof(first)))
		return (struct bytes){ 0 };
	return in_vector(first.msg_hdr.msg_iov, first.msg_hdr.msg_iovlen,
			 is_one ? wanted : MIN(first.msg_len, limit));
}

ssize_t data_received(int fd, int flags, ssize_t result)
{
	int type = SOCK_STREAM;

	if (result <= 0 || !(flags & MSG_TRUNC))
		return result;
	if (seccomp_allows_all_calls())
		lttctf_sys(SYS_getsockopt, fd, SOL_SOCKET, SO_TYPE, &type,
			   &(socklen_t){ sizeof(type) });
	return type == SOCK_STREAM ? 0 : result;
}

static uint32_t emit_with_data(struct lttctf_site *site, unsigned int session,
			       const uint64_t *slots, size_t count, struct bytes bytes,
			       const struct lttctf_span_start *span_start)
{
	uint64_t copy[count + 2];
	uint32_t recorded;

	memcpy(copy, slots, count * sizeof(*slots));
	copy[count] = (uintptr_t)bytes.start;
	copy[count + 1] = bytes.size;
	recorded = lttctf_emit_end_to(site, copy, 1U << session, span_start);
	if (bytes.copy_size > SCRATCH_SIZE)
		lttctf_unmap(bytes.copy, bytes.copy_size, false);
	else
		scratch_release(bytes.copy);
	return recorded;
}

void data_emit_end(struct lttctf_site *end, const uint64_t *slots,
		   const struct lttctf_span_start *span_start, const struct data_source *source)
{
	uint32_t plain = lttctf_site_state(end) & LTTCTF_STATE_SESSIONS;
	struct lttctf_site *site =
		lttctf_site_is_registered(end) ?
			longer_site_of(end, LTTCTF_DATA_FIELD, sizeof(LTTCTF_DATA_FIELD)) :
			NULL;
	uint32_t recorded = 0;

	for (uint32_t rest = site && lttctf_site_is_on(site) ? plain : 0; rest; rest &= rest - 1) {
		unsigned int session = __builtin_ctz(rest);
		struct lttctf_session_settings settings;

		lttctf_rules_get_session(lttctf_process.control, session, &settings);
		if (!settings.id || !settings.data_limit)
			continue;
		plain &= ~(1U << session);
		recorded |= emit_with_data(site, session, slots, site_slot_count(end),
					   find_bytes(source, settings.data_limit), span_start);
	}
	recorded |= lttctf_emit_end_to(end, slots, plain, span_start);
	lttctf_span_has_ended(end, span_start, recorded);
}
