#include "tools/ctl/session/receiver.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/io.h"
#include "tools/common/quote.h"
#include "tools/ctf/model/clock-pairs.h"
#include "tools/ctf/model/fact-line.h"
#include "tools/protocol/trace-folder.h"

#define MAX_TRACE_NAME_LENGTH 200

struct received_trace {
	char *folder; /* empty for none */
	char *name;
	char *path; /* NULL until its directory is made */
	struct buffer metadata;
	size_t metadata_stored;
	struct buffer clock_pairs; /* of the clock */
	size_t clock_pairs_stored;
};

static void free_trace(struct received_trace *trace)
{
	free(trace->folder);
	free(trace->name);
	free(trace->path);
	free(trace->metadata.data);
	free(trace->clock_pairs.data);
	free(trace);
}

static struct received_trace *find_trace(const struct receiver *receiver, uint64_t id)
{
	struct received_trace **found = map_find(&receiver->traces, id);

	return found ? *found : NULL;
}

static int make_directory(struct receiver *receiver, struct received_trace *trace)
{
	const char *folder = *trace->folder ? trace->folder : ".";
	char *name = NULL;
	int parent;
	int error;

	mkdirat(receiver->directory, folder, S_IRWXU);
	parent = openat(receiver->directory, folder,
			O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (parent >= 0)
		name = trace_folder_make(parent, trace->name);
	error = name ? 0 : -errno;
	if (name)
		trace->path = xformat("%s/%s", folder, name);
	receiver->trace_count += name != NULL;
	if (parent >= 0)
		close(parent);
	free(name);
	return error;
}

static int store_metadata(struct receiver *receiver, struct received_trace *trace)
{
	int result = trace->path ? 0 : make_directory(receiver, trace);

	if (result < 0 || trace->metadata_stored == trace->metadata.size)
		return result;
	result = trace_folder_grow_metadata(receiver->directory, trace->path, trace->metadata.data,
					    trace->metadata.size);
	if (result == 0) {
		receiver->bytes += trace->metadata.size - trace->metadata_stored;
		trace->metadata_stored = trace->metadata.size;
	}
	return result;
}

static int append(struct receiver *receiver, char *path, const char *bytes, size_t size)
{
	int result = append_to_file(receiver->directory, path, bytes, size);

	receiver->bytes += result == 0 ? size : 0;
	free(path);
	return result;
}

static int store_clock_pairs(struct receiver *receiver, struct received_trace *trace)
{
	size_t stored = trace->clock_pairs_stored;
	int result;

	if (stored == trace->clock_pairs.size)
		return 0;
	result = append(receiver, xformat("%s/" CTF_CLOCK_PAIRS_NAME, trace->path),
			trace->clock_pairs.data + stored, trace->clock_pairs.size - stored);
	if (result == 0)
		trace->clock_pairs_stored = trace->clock_pairs.size;
	return result;
}

static int add_clock_pairs(struct receiver *receiver, const struct frame_head *head,
			   const char *body)
{
	struct received_trace *trace = find_trace(receiver, head->trace);

	if (!trace || !head->size)
		return -EBADMSG;
	buffer_add(&trace->clock_pairs, body, head->size);
	return 0;
}

static int add_packet(struct receiver *receiver, const struct frame_head *head, const char *body)
{
	struct received_trace *trace = find_trace(receiver, head->trace);
	int result;

	if (!trace || trace->metadata.size < head->number || !head->size)
		return -EBADMSG;
	result = store_metadata(receiver, trace) ?: store_clock_pairs(receiver, trace);
	if (result < 0)
		return result;
	return append(receiver, trace_folder_stream_path(trace->path, head->stream), body,
		      head->size);
}

/* Returns a name that is safe in the directory, or NULL if the text is malformed. */
static char *read_name(const char **at, const char *end)
{
	const char *name = *at;
	const char *terminator = memchr(name, '\0', (size_t)(end - name));

	if (!terminator || terminator - name > MAX_TRACE_NAME_LENGTH)
		return NULL;
	*at = terminator + 1;
	return *name ? quote_for_file_name(name) : xstrdup("");
}

static int add_metadata(struct receiver *receiver, const struct frame_head *head, const char *body)
{
	struct received_trace *fresh = xcalloc(1, sizeof(*fresh));
	const char *end = body + head->size;
	struct received_trace **slot = NULL;
	struct received_trace *trace;

	fresh->folder = read_name(&body, end);
	fresh->name = read_name(&body, end);
	if (fresh->folder && fresh->name && *fresh->name && body != end)
		slot = map_get(&receiver->traces, head->trace);
	/* A map has one key that it cannot hold, which a forged stream could use. */
	if (!slot || !map_find(&receiver->traces, head->trace)) {
		free_trace(fresh);
		return -EBADMSG;
	}
	trace = *slot = *slot ?: fresh;
	if (trace != fresh)
		free_trace(fresh);
	/* Metadata only grows. */
	if ((size_t)(end - body) > trace->metadata.size) {
		trace->metadata.size = 0;
		buffer_add(&trace->metadata, body, (size_t)(end - body));
	}
	return store_metadata(receiver, trace);
}

static int add_facts(struct receiver *receiver, const struct frame_head *head, const char *body)
{
	const struct received_trace *trace = find_trace(receiver, head->trace);
	const char *end = body + head->size;
	char *folder = read_name(&body, end);
	int result = -EBADMSG;

	if (folder && (!head->trace || (trace && trace->path))) {
		int directory = openat(receiver->directory,
				       trace   ? trace->path :
				       *folder ? folder :
						 ".",
				       O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

		if (directory >= 0) {
			result = append_to_file(directory, CTF_FACTS_NAME, body,
						(size_t)(end - body));
			close(directory);
		}
	}
	free(folder);
	return result;
}

void receiver_add_frame(struct receiver *receiver, const struct frame_head *head, const char *body)
{
	struct received_trace *trace;
	int result = 0;

	/* A smaller serial starts another sender's stream. */
	receiver->missing_frames +=
		head->serial - (head->serial < receiver->next_serial ? 0 : receiver->next_serial);
	receiver->was_cut |= head->serial < receiver->next_serial && !receiver->has_ended;
	receiver->next_serial = head->serial + 1;
	receiver->has_ended = head->kind == FRAME_END;
	if (head->kind == FRAME_METADATA) {
		result = add_metadata(receiver, head, body);
	} else if (head->kind == FRAME_PACKET) {
		result = add_packet(receiver, head, body);
	} else if (head->kind == FRAME_CLOCK_PAIRS) {
		result = add_clock_pairs(receiver, head, body);
	} else if (head->kind == FRAME_FACTS) {
		result = add_facts(receiver, head, body);
	} else if (head->kind == FRAME_PAUSE || head->kind == FRAME_END) {
		receiver->lost_events = head->number;
	} else if (head->kind == FRAME_TRACE_END && (trace = find_trace(receiver, head->trace))) {
		if (trace->path)
			trace_folder_end_metadata(receiver->directory, trace->path);
		map_remove(&receiver->traces, map_find(&receiver->traces, head->trace));
		free_trace(trace);
	}
	receiver->unusable_frames += result < 0;
	if (result < 0 && result != -EBADMSG && !receiver->error)
		receiver->error = -result;
}

void receiver_free(struct receiver *receiver)
{
	struct received_trace **trace;

	MAP_FOR_EACH(trace, &receiver->traces)
		free_trace(*trace);
	map_free(&receiver->traces);
}
