#include "tools/convert/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/quote.h"
#include "tools/convert/inputs.h"
#include "tools/convert/writer.h"

#define ITEMS_BETWEEN_CHECKS 4096

static void copy_items(struct copy *copy, const struct ctf_trace_set *set, struct writer *writer)
{
	bool keeps_symbol_events =
		copy->options->imitates_lttng || inputs_need_symbol_events(set, copy->selection);
	bool has_notices = inputs_have_notices(set);
	const struct ctf_item *item;
	struct ctf_merge merge;

	ctf_merge_start(&merge, set,
			(struct ctf_range){ keeps_symbol_events || has_notices ? INT64_MIN :
										 copy->range.begin,
					    copy->range.end });
	while (!writer->error && (item = ctf_merge_next(&merge))) {
		if (selection_takes(copy->selection, item) ||
		    (item->time <= copy->selection->spans.range.end &&
		     ((keeps_symbol_events && is_symbol_event(item)) ||
		      (has_notices && is_notice(item))))) {
			if (item->kind == CTF_ITEM_EVENT)
				copy->events++;
			else
				copy->note(copy->user, item);
			writer_add(writer, item);
		}
		if (++copy->items % ITEMS_BETWEEN_CHECKS == 0 && copy->is_interrupted())
			writer->error = EINTR;
		if (progress_is_due(&copy->progress))
			progress_show(&copy->progress,
				      copy->bytes_read + ctf_merge_progress(&merge));
	}
	copy->bytes_read += ctf_merge_progress(&merge);
	ctf_merge_free(&merge);
}

static char *describe(int result)
{
	return result < 0 ? xstrdup(strerror(-result)) : NULL;
}

/* `folder` is the path of `directory` within the copy, or NULL if it is the whole copy. */
static char *copy_to(struct copy *copy, const struct ctf_trace_set *set, int directory,
		     const char *folder, bool even_if_empty)
{
	struct writer writer;
	char *message = NULL;

	writer_start(&writer, copy->options, set, directory);
	copy_items(copy, set, &writer);
	if (writer.output_count || writer.error || even_if_empty) {
		message = writer_finish(&writer);
		copy->traces++;
		if (!message && folder)
			message = describe(copy_facts_store_trace(&copy->facts, set->traces[0],
								  directory, folder,
								  writer.declarations.uuid));
	}
	writer_free(&writer);
	return message;
}

/* Its path below the directory that was given, or else that directory's own name. */
static char *name_of(const struct ctf_trace *trace)
{
	char *path = *trace->name ? NULL : realpath(trace->path, NULL);
	char *name = *trace->name ? xstrdup(trace->name) :
				    quote_for_file_name(path ? basename(path) : "");

	free(path);
	return name;
}

static bool is_trace(int directory, const char *path)
{
	char *metadata = xformat("%s/metadata", path);
	struct stat status;
	bool result = fstatat(directory, metadata, &status, 0) == 0 && S_ISREG(status.st_mode);

	free(metadata);
	return result;
}

/* A parent may exist already, unless it is a trace, since readers do not search below a trace. */
static char *make_folder(int directory, const char *parent, const char *name, bool is_parent)
{
	char *path = xformat("%s/%s", parent, name);

	for (unsigned int number = 2; mkdirat(directory, path, S_IRWXU) < 0; number++) {
		bool exists = errno == EEXIST;

		if (exists && is_parent && !is_trace(directory, path))
			break;
		free(path);
		if (!exists)
			return NULL;
		path = xformat("%s/%s.%u", parent, name, number);
	}
	return path;
}

/* Returns the path that it made, or NULL with errno set. It modifies `wanted`. */
static char *make_folders(int directory, char *wanted)
{
	char *path = xstrdup(".");

	while (path && wanted) {
		const char *name = strsep(&wanted, "/");
		char *parent = path;

		path = make_folder(directory, parent, name, wanted != NULL);
		free(parent);
	}
	return path;
}

static char *copy_to_folder(struct copy *copy, struct ctf_trace *trace, bool even_if_empty)
{
	const struct ctf_trace_set alone = { .traces = &trace,
					     .count = 1,
					     .stream_count = trace->file_count };
	char *name = name_of(trace);
	char *path = make_folders(copy->directory, name);
	int folder = path ? openat(copy->directory, path, O_DIRECTORY | O_CLOEXEC) : -1;
	char *message = folder < 0 ?
				xstrdup(strerror(errno)) :
				copy_to(copy, &alone, folder, path + strlen("./"), even_if_empty);

	if (folder >= 0) {
		close(folder);
		/* This succeeds only if nothing of the trace was kept. */
		unlinkat(copy->directory, path, AT_REMOVEDIR);
	}
	free(path);
	free(name);
	return message;
}

char *copy_traces(struct copy *copy)
{
	const struct ctf_trace_set *set = copy->set;
	bool is_one_trace = copy->options->merges || (set->count == 1 && !*set->traces[0]->name);
	char *message = NULL;

	copy->progress = progress_start("converting", set->stream_bytes);
	copy->facts = (struct copy_facts){ copy->options, .selection = copy->selection };
	if (is_one_trace)
		message = copy_to(copy, set, copy->directory, NULL, true);
	else
		for (size_t i = 0; i < set->count && !message; i++)
			message = copy_to_folder(copy, set->traces[i],
						 i + 1 == set->count && !copy->traces);
	if (!message)
		message = describe(
			copy_facts_store_all(&copy->facts, set, copy->directory, is_one_trace));
	free(copy->facts.traces.data);
	progress_clear(&copy->progress);
	return message;
}
