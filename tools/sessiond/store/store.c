#include "tools/sessiond/store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/ctf/model/clock-pairs.h"
#include "tools/ctf/model/fact-line.h"
#include "tools/protocol/trace-folder.h"

#define RESERVED_BYTES (32 << 10)

int store_open_directory(struct store *store, const char *path)
{
	store->kind = STORE_DIRECTORY;
	store->path = path;
	store->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return store->directory < 0 ? -errno : 0;
}

void store_open_pipe(struct store *store, struct pipe_sender *sender, const char *folder)
{
	store->kind = STORE_PIPE;
	store->path = folder;
	store->sender = sender;
}

void store_close(struct store *store)
{
	store_release_space(store);
	fd_close(&store->directory);
}

void store_reserve_space(struct store *store)
{
	int fd;

	if (store->kind != STORE_DIRECTORY)
		return;
	fd = openat(store->directory, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
	for (off_t size = RESERVED_BYTES; fd >= 0 && size > 0; size -= RESERVED_BYTES / 8) {
		if (posix_fallocate(fd, 0, size) == 0)
			break;
	}
	store->reserve_fd = fd;
}

void store_release_space(struct store *store)
{
	fd_close(&store->reserve_fd);
}

static int write_metadata(struct store *store, struct stored_trace *trace, const char *text,
			  size_t size)
{
	char *folder = trace->metadata_size ? xstrdup(trace->name) :
					      trace_folder_make(store->directory, trace->name);
	int result;

	if (!folder)
		return -errno;
	result = trace_folder_grow_metadata(store->directory, folder, text, size);
	if (result < 0 && !trace->metadata_size)
		unlinkat(store->directory, folder, AT_REMOVEDIR);
	free(result < 0 ? folder : trace->name);
	if (result == 0)
		trace->name = folder;
	return result;
}

/* A receiver takes metadata only whole, so one frame gathers the growth of a large text. */
static int send_metadata(struct store *store, struct stored_trace *trace, const char *text,
			 size_t size)
{
	struct frame_head head = { .kind = FRAME_METADATA, .trace = trace->id };
	const char *folder = store->path ?: "";
	struct buffer body = { 0 };
	int result;

	if (pipe_sender_extend_held(store->sender, trace->id, text + trace->metadata_size,
				    size - trace->metadata_size))
		return 0;
	buffer_add(&body, folder, strlen(folder) + 1);
	buffer_add(&body, trace->name, strlen(trace->name) + 1);
	buffer_add(&body, text, size);
	result = size > SMALL_METADATA_BYTES ?
			 pipe_sender_hold(store->sender, head, body.data, body.size) :
			 pipe_sender_send(store->sender, head, body.data, body.size, 0);
	free(body.data);
	return result;
}

int store_put_metadata(struct store *store, struct stored_trace *trace, const char *text,
		       size_t size)
{
	int result = 0;

	if (size == trace->metadata_size)
		return 0;
	if (store->kind == STORE_DIRECTORY)
		result = write_metadata(store, trace, text, size);
	else if (store->kind == STORE_PIPE)
		result = send_metadata(store, trace, text, size);
	if (result == 0) {
		store->summary->totals->bytes += size - trace->metadata_size;
		trace->metadata_size = size;
	}
	return result;
}

int store_put_clock_pairs(struct store *store, const struct stored_trace *trace, const char *bytes,
			  size_t size)
{
	struct frame_head head = { .kind = FRAME_CLOCK_PAIRS, .trace = trace->id };
	int result = 0;

	if (store->kind == STORE_DIRECTORY) {
		char *path = xformat("%s/" CTF_CLOCK_PAIRS_NAME, trace->name);

		result = append_to_file(store->directory, path, bytes, size);
		free(path);
	} else if (store->kind == STORE_PIPE) {
		result = pipe_sender_send(store->sender, head, bytes, size, 0);
	}
	store->summary->totals->bytes += result == 0 ? size : 0;
	return result;
}

int store_put_facts(struct store *store, const struct stored_trace *trace,
		    const struct buffer *lines)
{
	struct frame_head head = { .kind = FRAME_FACTS, .trace = trace ? trace->id : 0 };
	const char *folder = store->path ?: "";
	struct buffer body = { 0 };
	int result = 0;

	if (store->kind == STORE_DIRECTORY) {
		char *path = xformat("%s/" CTF_FACTS_NAME, trace ? trace->name : ".");

		result = append_to_file(store->directory, path, lines->data, lines->size);
		free(path);
	} else if (store->kind == STORE_PIPE) {
		buffer_add(&body, folder, strlen(folder) + 1);
		buffer_add(&body, lines->data, lines->size);
		result = pipe_sender_send(store->sender, head, body.data, body.size, 0);
		free(body.data);
	}
	return result;
}

static int write_packet(struct store *store, const struct stored_trace *trace,
			struct ctf_stream_file *file, char *events, size_t size)
{
	int result;

	file->directory = store->directory;
	if (!file->path)
		file->path = trace_folder_stream_path(trace->name, file->info.stream_instance_id);
	if (!store->undo)
		return ctf_stream_file_append(file, events, size);
	undo_note_append(store->undo, store->path, file->path, file->length);
	result = ctf_stream_file_append(file, events, size);
	undo_after_append(store->undo);
	return result;
}

struct packet_frame {
	struct pipe_sender *sender;
	struct frame_head head;
	uint64_t count;
};

static int send_frame(void *context, struct ctf_bytes packet, bool has_events)
{
	const struct packet_frame *frame = context;

	return pipe_sender_send(frame->sender, frame->head, packet.data, packet.size,
				has_events ? frame->count : 0);
}

static int send_packet(struct store *store, const struct stored_trace *trace,
		       struct ctf_stream_file *file, char *events, size_t size, uint64_t count)
{
	struct packet_frame frame = {
		.sender = store->sender,
		.head = { .kind = FRAME_PACKET,
			  .trace = trace->id,
			  .number = trace->metadata_size,
			  .stream = file->info.stream_instance_id },
		.count = count,
	};

	return ctf_stream_deliver(file, events, size, send_frame, &frame);
}

int store_put_packet(struct store *store, const struct stored_trace *trace,
		     struct ctf_stream_file *file, char *events, size_t size, uint64_t count)
{
	uint64_t length = file->length;
	int result = 0;

	if (store->kind == STORE_DIRECTORY)
		result = write_packet(store, trace, file, events, size);
	else if (store->kind == STORE_PIPE)
		result = send_packet(store, trace, file, events, size, count);
	store->summary->totals->bytes += file->length - length;
	return result;
}

void store_end_trace(struct store *store, struct stored_trace *trace)
{
	struct frame_head head = { .kind = FRAME_TRACE_END, .trace = trace->id };

	if (store->kind == STORE_PIPE && trace->metadata_size)
		pipe_sender_send(store->sender, head, "", 0, 0);
	else if (store->kind == STORE_DIRECTORY && trace->metadata_size > SMALL_METADATA_BYTES)
		trace_folder_end_metadata(store->directory, trace->name);
	free(trace->name);
}
