#include "tools/sessiond/drain/trace-map.h"

struct trace_map trace_map_make(struct session *session, struct store *store,
				const struct buffer_file *file)
{
	struct trace_map traces = { session, store, file,
				    .needs_own_trace = session_is_recording(session) };

	traces.images = xgrow(NULL, &traces.capacity, 1, sizeof(void *));
	return traces;
}

void trace_map_free(struct trace_map *traces)
{
	FOR_EACH_IMAGE(image, traces)
		free(image);
	free(traces->images);
}

/* Returns the index that the image with this key has, or would have. */
static size_t index_of(const struct trace_map *traces, uint32_t key)
{
	size_t low = 0;
	size_t high = traces->image_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (traces->images[middle]->process.process_key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct image *trace_map_find_image(const struct trace_map *traces, uint32_t key)
{
	size_t place = index_of(traces, key);

	return place < traces->image_count && traces->images[place]->process.process_key == key ?
		       traces->images[place] :
		       NULL;
}

static struct image *add_image(struct trace_map *traces, uint32_t key)
{
	size_t place = index_of(traces, key);

	traces->images =
		xgrow(traces->images, &traces->capacity, traces->image_count + 1, sizeof(void *));
	memmove(&traces->images[place + 1], &traces->images[place],
		(traces->image_count++ - place) * sizeof(void *));
	traces->images[place] = xcalloc(1, sizeof(struct image));
	return traces->images[place];
}

static void count_process(const struct trace_map *traces, const struct lttctf_owner *process)
{
	const struct buffer_file *file = traces->file;
	struct summary *summary = traces->store->summary;
	struct process_count *count = traces->session->process_count;
	unsigned int index = traces->session->index;
	uint64_t flags = process->process_key ? LTTCTF_BUFFER_FORKED : file->header.flags;

	/* A snapshot has totals of its own. */
	if (summary != &traces->session->summary)
		totals_count_process(summary->totals, &summary->recent, process->pid, flags);
	else if (!process_count_has(count, summary->totals, &file->header.counted[index],
				    process->process_key))
		process_count_add(count, summary->totals,
				  &buffer_file_live_header(file)->counted[index], process, flags);
}

struct trace *trace_map_get(struct trace_map *traces, const struct lttctf_owner *process)
{
	uint32_t key = process->process_key;
	struct image *image;

	if (key > buffer_file_live_header(traces->file)->last_child_key)
		return NULL;
	image = trace_map_find_image(traces, key) ?: add_image(traces, key);
	if (image->trace)
		return image->trace;

	image->trace =
		trace_create(traces->session, traces->store, traces->file, process, &image->counts);
	image->process = image->trace->process;
	if (!image->is_counted)
		count_process(traces, &image->process);
	image->is_counted = true;
	traces->must_reread_journal |= key < traces->journal_key_limit;
	return image->trace;
}

struct trace *trace_map_get_own(struct trace_map *traces)
{
	const struct lttctf_buffer_header *header = &traces->file->header;
	struct lttctf_owner process = { .pid = header->pid, .parent_pid = header->parent_pid };

	return trace_map_get(traces, &process);
}

static void report_losses(const struct trace_map *traces, const struct image *image,
			  struct summary *summary)
{
	summary_add_losses(summary, traces->file->header.program, image->process.pid,
			   &image->counts);
}

void trace_map_report_losses(const struct trace_map *traces, struct summary *summary)
{
	FOR_EACH_IMAGE(image, traces)
		report_losses(traces, image, summary);
}

void trace_map_finish_all(struct trace_map *traces)
{
	FOR_EACH_IMAGE(image, traces) {
		if (image->trace) {
			trace_finish(image->trace);
			image->trace = NULL;
			traces->needs_own_trace = false;
		}
	}
}

void trace_map_remove_done(struct trace_map *traces)
{
	size_t kept = 0;

	FOR_EACH_IMAGE(image, traces) {
		if (!image->is_done) {
			traces->images[kept++] = image;
			continue;
		}
		if (image->trace)
			trace_finish(image->trace);
		report_losses(traces, image, &traces->session->summary);
		free(image);
	}
	traces->image_count = kept;
}
