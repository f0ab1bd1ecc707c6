#include "tools/repair/repair.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/message.h"
#include "tools/common/units.h"
#include "tools/ctf/read/metadata-file.h"
#include "tools/ctf/read/stream-count.h"
#include "tools/repair/edits.h"

/* Removing one fault can reveal another, so a file is repaired up to this many times. */
#define MAX_PASSES 8

struct findings {
	struct edit *edits;
	size_t count;
	size_t capacity;
	char *first_message;
	bool is_unrepairable;
};

static void report_unrepaired(struct repair *repair, const char *path, const char *message)
{
	repair->give_up(repair->user,
			&(struct ctf_fault){ path, .message = message, .may_be_intact = true });
}

static void report_error(struct repair *repair, const char *path, int error)
{
	char *message = xformat(
		"it cannot be repaired: %s; copy the trace to a place that has room and can be written",
		strerror(error));

	report_unrepaired(repair, path, message);
	free(message);
}

static bool report_result(struct repair *repair, int result, const char *path, const char *cause,
			  uint64_t bytes)
{
	progress_clear(&repair->progress);
	if (result < 0) {
		report_error(repair, path, -result);
		return false;
	}
	say("%s: %s; took out %s, kept in " REMOVED_FOLDER " beside it", path, cause,
	    format_size(bytes).text);
	repair->bytes_removed += bytes;
	return true;
}

static void add_fault(struct repair *repair, const struct ctf_stream *stream,
		      struct findings *findings)
{
	const struct ctf_fault *fault = &stream->item.fault;

	if (fault->may_be_intact) {
		repair->give_up(repair->user, fault);
		findings->is_unrepairable = true;
		return;
	}
	if (!findings->count)
		findings->first_message =
			xformat("offset %" PRIu64 ": %s", fault->offset, fault->message);
	findings->edits = xgrow(findings->edits, &findings->capacity, findings->count + 1,
				sizeof(struct edit));
	findings->edits[findings->count++] = edit_for_fault(stream);
}

static struct findings examine(struct repair *repair, const struct ctf_trace *trace, size_t file)
{
	uint64_t *counts = xcalloc(trace->metadata->event_count, sizeof(*counts));
	struct findings findings = { 0 };
	struct ctf_pool pool = { 0 };
	struct ctf_stream stream;

	ctf_stream_open(&stream, trace, file, &pool);
	while (ctf_stream_next(&stream)->kind != CTF_ITEM_END) {
		if (stream.item.kind == CTF_ITEM_FAULT)
			add_fault(repair, &stream, &findings);
		ctf_stream_count(&stream, counts);
		if (progress_is_due(&repair->progress))
			progress_show(&repair->progress,
				      repair->bytes_read + ctf_stream_progress(&stream));
	}
	ctf_stream_close(&stream);
	free(pool.values);
	free(counts);
	return findings;
}

/* Returns whether it changed the file. */
static bool repair_once(struct repair *repair, int directory, const struct ctf_trace *trace,
			size_t index, bool is_last_pass)
{
	struct findings findings = examine(repair, trace, index);
	struct ctf_file *file = &trace->files[index];
	const char *name = basename(file->path);
	bool is_changed = false;
	uint64_t bytes = 0;

	for (size_t i = 0; i < findings.count; i++)
		bytes += edit_shortens_by(&findings.edits[i]);
	if (findings.count && is_last_pass)
		report_unrepaired(repair, file->path,
				  "it is still damaged after repair; remove the file");
	else if (findings.count && !findings.is_unrepairable)
		is_changed = report_result(
			repair,
			files_set_index_aside(directory, name) ?:
				files_edit(directory, name, findings.edits, findings.count),
			file->path, findings.first_message, bytes);
	file->size -= is_changed ? bytes : 0;
	for (size_t i = 0; i < findings.count; i++)
		free(findings.edits[i].head.data);
	free(findings.edits);
	free(findings.first_message);
	return is_changed;
}

static void repair_stream(struct repair *repair, int directory, const struct ctf_trace *trace,
			  size_t index)
{
	uint64_t size = trace->files[index].size;
	int passes = 0;

	while (repair_once(repair, directory, trace, index, passes == MAX_PASSES))
		passes++;
	repair->files += passes > 0;
	repair->bytes_read += size;
}

/* The metadata goes last, so that an interrupted repair finds the same fault again. */
static void set_trace_aside(struct repair *repair, int directory, const struct ctf_trace *trace)
{
	uint64_t bytes = 0;
	int result = 0;

	for (size_t i = 0; i < trace->file_count && result == 0; i++) {
		result = files_set_aside(directory, basename(trace->files[i].path));
		bytes += trace->files[i].size;
	}
	if (result == 0 && faccessat(directory, "metadata", F_OK, 0) == 0)
		result = files_set_aside(directory, "metadata");
	if (report_result(repair, result, trace->metadata_path,
			  "without it, none of the trace can be read", bytes))
		repair->files += trace->file_count + 1;
}

/* Only whole declarations stay. Packets of metadata become the text that they hold. */
static bool repair_metadata(struct repair *repair, int directory, const struct ctf_trace *trace)
{
	struct ctf_metadata_file file =
		ctf_metadata_file_read(trace->metadata_path, trace->key, NULL);
	struct buffer text = { 0 };
	struct stat status = { 0 };
	int result = stat(trace->metadata_path, &status) < 0 ? -errno : file.metadata ? 0 : -ESTALE;
	uint64_t size = status.st_size;
	bool is_repaired;

	if (result == 0) {
		if (!file.metadata->is_ctf2 &&
		    strncmp(file.text.data, CTF_TEXT_SIGNATURE, strlen(CTF_TEXT_SIGNATURE)) != 0)
			buffer_add_text(&text, CTF_TEXT_SIGNATURE " */\n");
		buffer_add(&text, file.text.data, file.text.size);
		result = files_edit(directory, "metadata", &(struct edit){ 0, size, .head = text },
				    1);
	}
	is_repaired = report_result(repair, result, trace->metadata_path, trace->fault.message,
				    size > text.size ? size - text.size : 0);
	repair->files += is_repaired;
	ctf_metadata_free(file.metadata);
	free(file.text.data);
	free(file.fault);
	free(text.data);
	return is_repaired;
}

static void repair_files(struct repair *repair, int directory, const struct ctf_trace *trace)
{
	if (repair_drops_trace(trace)) {
		set_trace_aside(repair, directory, trace);
		return;
	}
	if (trace->fault.message && !repair_metadata(repair, directory, trace))
		return;
	for (size_t i = 0; i < trace->file_count; i++)
		repair_stream(repair, directory, trace, i);
}

void repair_trace(struct repair *repair, const struct ctf_trace *trace)
{
	int directory;

	if (trace->fault.message && trace->fault.may_be_intact) {
		repair->give_up(repair->user, &trace->fault);
		return;
	}
	directory = open(trace->path, O_DIRECTORY | O_CLOEXEC);
	if (directory < 0) {
		report_error(repair, trace->path, errno);
		return;
	}
	repair_files(repair, directory, trace);
	close(directory);
}
