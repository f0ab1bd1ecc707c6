#include "tools/ctf/write/stream-file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"

static int append_packet(struct ctf_stream_file *stream, const struct ctf_packet_info *info,
			 char *events, size_t size, ctf_packet_handler *deliver, void *context)
{
	char *start = ctf_packet_put_head(info, events, size);
	struct ctf_bytes packet = { start, (size_t)(events - start) + size };
	struct buffer wrapped = { 0 };
	int result = 0;

	if (packet_options_are_set(info->options)) {
		/* After ctf_codec_prepare(), only memory can run out. */
		result = ctf_packet_wrap(info, packet, &wrapped) ? -ENOMEM : 0;
		packet = (struct ctf_bytes){ wrapped.data, wrapped.size };
	}
	if (result == 0)
		result = deliver(context, packet, size != 0);
	if (result == 0) {
		stream->length += packet.size;
		stream->info.sequence_number++;
	}
	free(wrapped.data);
	return result;
}

int ctf_stream_deliver(struct ctf_stream_file *stream, char *events, size_t size,
		       ctf_packet_handler *deliver, void *context)
{
	int result = 0;

	/* Readers show only how the count of discarded events grows, so it has to start from 0. */
	if (!stream->length && stream->info.discarded) {
		struct ctf_packet_info empty = stream->info;
		size_t head_size = ctf_packet_head_size(&empty);
		char *head = xcalloc(head_size, 1);

		empty.end = empty.begin;
		empty.discarded = 0;
		result = append_packet(stream, &empty, head + head_size, 0, deliver, context);
		free(head);
	}
	return result ?: append_packet(stream, &stream->info, events, size, deliver, context);
}

struct open_file {
	const struct ctf_stream_file *stream;
	int fd;
};

static int write_packet(void *context, struct ctf_bytes packet, bool has_events)
{
	const struct open_file *file = context;
	uint64_t length = file->stream->length;
	int result = write_all_at(file->fd, packet.data, packet.size, length);

	(void)has_events;
	/* One partial packet would make readers refuse the whole trace. */
	return result < 0 && ftruncate(file->fd, (off_t)length) < 0 ? -errno : result;
}

int ctf_stream_file_append(struct ctf_stream_file *stream, char *events, size_t size)
{
	/* A file that someone removed is not made again: it would start with a hole. */
	int flags = O_WRONLY | O_NOFOLLOW | O_CLOEXEC | (stream->length ? 0 : O_CREAT);
	int fd = openat(stream->directory, stream->path, flags, S_IRUSR | S_IWUSR);
	int result;

	if (fd < 0)
		return -errno;
	result = ctf_stream_deliver(stream, events, size, write_packet,
				    &(struct open_file){ stream, fd });
	close(fd);
	if (!stream->length)
		unlinkat(stream->directory, stream->path, 0);
	return result;
}
