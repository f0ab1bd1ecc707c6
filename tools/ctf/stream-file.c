#include "tools/ctf/stream-file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"

static int write_packet(struct ctf_stream_file *stream, int fd, const char *packet,
			size_t packet_size)
{
	int result = write_all_at(fd, packet, packet_size, stream->length);

	/* One cut packet would make readers refuse the whole trace. */
	if (result < 0)
		return ftruncate(fd, (off_t)stream->length) < 0 ? -errno : result;
	stream->length += packet_size;
	stream->info.sequence_number++;
	return 0;
}

static int append_packet(struct ctf_stream_file *stream, int fd, const struct ctf_packet_info *info,
			 char *events, size_t size)
{
	char *start = ctf_packet_seal(info, events, size);
	struct ctf_bytes packet = { start, (size_t)(events - start) + size };
	struct buffer wrapped = { 0 };
	int result = -ENOMEM; /* all that can go wrong after ctf_codec_prepare() */

	if (!packet_options_are_set(info->options))
		return write_packet(stream, fd, packet.data, packet.size);
	if (!ctf_packet_wrap(info, packet, &wrapped))
		result = write_packet(stream, fd, wrapped.data, wrapped.size);
	free(wrapped.data);
	return result;
}

/* Readers show only how the count of discarded events grows, so it has to start from none. */
static int append_opening_packet(struct ctf_stream_file *stream, int fd)
{
	struct ctf_packet_info info = stream->info;
	size_t size = ctf_packet_head_size(&info);
	char *headroom = xcalloc(size, 1);
	int result;

	info.end = info.begin;
	info.discarded = 0;
	result = append_packet(stream, fd, &info, headroom + size, 0);
	free(headroom);
	return result;
}

int ctf_stream_file_append(struct ctf_stream_file *stream, char *events, size_t size)
{
	/* A file that someone removed is not made again: it would start with a hole. */
	int flags = O_WRONLY | O_NOFOLLOW | O_CLOEXEC | (stream->length ? 0 : O_CREAT);
	int fd = openat(stream->directory, stream->path, flags, S_IRUSR | S_IWUSR);
	int result = 0;

	if (fd < 0)
		return -errno;
	if (!stream->length && stream->info.discarded)
		result = append_opening_packet(stream, fd);
	if (result == 0)
		result = append_packet(stream, fd, &stream->info, events, size);
	close(fd);
	if (!stream->length)
		unlinkat(stream->directory, stream->path, 0);
	return result;
}
