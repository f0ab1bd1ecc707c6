#include "tools/ctf/read/trace-set.h"

#include <errno.h>
#include <sys/stat.h>

#include "tools/common/listing.h"
#include "tools/ctf/model/fact-line.h"
#include "tools/ctf/read/metadata-cache.h"
#include "tools/ctf/read/metadata-file.h"

#define MAX_PAIR_BYTES (256 << 20)
#define MAX_FACT_BYTES (256 << 20)

/* The search of one directory that the user gave. */
struct search {
	struct ctf_trace_set *set;
	size_t root_length;
	struct dictionary visited; /* so that a loop of links ends */
	bool has_found; /* a trace, even one that the set had already */
};

static char *join_path(const char *directory, const char *name)
{
	return xformat("%s%s%s", directory, directory[strlen(directory) - 1] == '/' ? "" : "/",
		       name);
}

static struct ctf_trace *add_trace(const struct search *search, const char *path)
{
	struct ctf_trace_set *set = search->set;
	struct ctf_trace *trace = xcalloc(1, sizeof(*trace));

	trace->set = set;
	trace->index = set->count;
	trace->path = xstrdup(path);
	trace->name = trace->path + search->root_length + strspn(path + search->root_length, "/");
	trace->metadata_path = join_path(path, "metadata");
	trace->key = set->key;
	trace->pid = -1;
	set->traces = xgrow(set->traces, &set->capacity, set->count + 1, sizeof(void *));
	set->traces[set->count++] = trace;
	return trace;
}

static void read_clock_pairs(struct ctf_trace *trace)
{
	struct ctf_file file = { .path = join_path(trace->path, CTF_CLOCK_PAIRS_NAME) };
	struct stat status;

	if (stat(file.path, &status) == 0 && S_ISREG(status.st_mode)) {
		size_t size = status.st_size < MAX_PAIR_BYTES ? status.st_size : MAX_PAIR_BYTES;
		char *bytes = xcalloc(size + 1, 1);

		if (ctf_file_read(&file, bytes, size, 0))
			trace->pairs = ctf_clock_pairs_decode(bytes, size);
		else if (!trace->fault.message)
			trace->fault = (struct ctf_fault){
				trace->path, .may_be_intact = true,
				.message = xformat("cannot read %s, so times are not corrected: %s",
						   CTF_CLOCK_PAIRS_NAME, strerror(file.error))
			};
		free(bytes);
	}
	free((char *)file.path);
}

/* A trace is as good without its facts, so a file that cannot be read is taken for none. */
static struct buffer read_facts(const char *directory)
{
	struct ctf_file file = { .path = join_path(directory, CTF_FACTS_NAME) };
	struct buffer lines = { 0 };
	struct stat status;

	if (stat(file.path, &status) == 0 && S_ISREG(status.st_mode) &&
	    status.st_size <= MAX_FACT_BYTES &&
	    ctf_file_read(&file, buffer_reserve(&lines, status.st_size), status.st_size, 0))
		lines.size = status.st_size;
	while (lines.size && lines.data[lines.size - 1] != '\n')
		lines.size--;
	free((char *)file.path);
	return lines;
}

void ctf_trace_set_metadata(struct ctf_trace *trace, struct ctf_metadata *metadata)
{
	const struct ctf_env_entry *pid = ctf_metadata_env(metadata, "vpid");

	trace->metadata = metadata;
	trace->pid = pid && !pid->text ? pid->number : -1;
	trace->procname = ctf_metadata_env_text(metadata, "procname");
	trace->hostname = ctf_metadata_env_text(metadata, "hostname");
	for (size_t i = 0; i < metadata->event_count && !trace->declares_stacks; i++)
		trace->declares_stacks =
			strcmp(metadata->events[i].class.name, "lttctf:stack") == 0;
}

static void read_metadata(struct ctf_trace *trace)
{
	struct dictionary *cache = &trace->set->metadata_cache;
	struct ctf_metadata_file file =
		ctf_metadata_file_read(trace->metadata_path, trace->key, cache);

	if (file.metadata && !file.fault)
		trace->model =
			file.model ?: ctf_cache_types(cache, trace, file.metadata, &file.text);
	free(file.text.data);
	trace->fault = (struct ctf_fault){ trace->metadata_path, file.fault_offset, file.fault_line,
					   file.fault, !file.is_truncated };
	if (!file.metadata)
		return;
	ctf_trace_set_metadata(trace, file.metadata);
	if (trace->metadata->clock_count == 1)
		read_clock_pairs(trace);
}

static bool starts_like_a_stream(const char *directory, const struct dirent *entry)
{
	struct ctf_file file = { .path = join_path(directory, entry->d_name) };
	struct stat status;
	uint32_t magic = 0;

	if (entry->d_type != DT_DIR && stat(file.path, &status) == 0 && S_ISREG(status.st_mode))
		ctf_file_read(&file, &magic, sizeof(magic), 0);
	free((char *)file.path);
	return magic == CTF_MAGIC || magic == __builtin_bswap32(CTF_MAGIC);
}

/* Streams whose metadata is gone make a trace too, or their events would be missed silently. */
static struct ctf_trace *add_if_trace(const struct search *search, const char *path,
				      struct dirent **entries, int count)
{
	bool has_metadata = false;
	bool has_streams = false;
	bool has_folders = false;
	struct ctf_trace *trace;

	for (int i = 0; i < count; i++) {
		has_metadata |=
			strcmp(entries[i]->d_name, "metadata") == 0 && entries[i]->d_type != DT_DIR;
		has_folders |=
			entries[i]->d_type == DT_DIR && strcmp(entries[i]->d_name, "index") != 0;
	}
	for (int i = 0; i < count && !has_metadata && !has_folders && !has_streams; i++)
		has_streams = starts_like_a_stream(path, entries[i]);
	if (!has_metadata && !has_streams)
		return NULL;
	trace = add_trace(search, path);
	trace->files = xcalloc(count, sizeof(*trace->files));
	if (has_metadata)
		read_metadata(trace);
	else
		trace->fault = (struct ctf_fault){
			trace->metadata_path,
			.message = xstrdup(
				"the file is missing, so the streams beside it cannot be read")
		};
	return trace;
}

static void search_in(struct search *search, const char *path, const struct stat *status,
		      int depth);

/* Returns whether the directory itself became a trace. */
static bool scan_directory(struct search *search, const char *path, int depth)
{
	/* They come first, so that all that they list is there even if the trace is growing. */
	struct buffer facts = read_facts(path);
	struct dirent **entries = NULL;
	int count = depth > CTF_MAX_FOLDER_DEPTH ?
			    (errno = ELOOP, -1) :
			    scandir(path, &entries, listing_is_visible, versionsort);
	struct ctf_trace *trace;

	if (count < 0) {
		char *message = xformat("cannot list the directory: %s", strerror(errno));

		free(facts.data);
		trace = add_trace(search, path);
		trace->fault = (struct ctf_fault){ trace->path, .message = message,
						   .may_be_intact = true };
		return true;
	}
	trace = add_if_trace(search, path, entries, count);
	if (trace) {
		trace->facts = facts;
	} else {
		if (facts.size)
			buffer_add(&search->set->folder_facts, facts.data, facts.size);
		free(facts.data);
	}
	for (int i = 0; i < count; i++) {
		char *child = join_path(path, entries[i]->d_name);
		struct stat status;

		/* Reading it will then fail, and say why. */
		if (stat(child, &status) < 0)
			status = (struct stat){ .st_mode = S_IFREG, .st_size = 1 };
		if (!trace && S_ISDIR(status.st_mode))
			search_in(search, child, &status, depth + 1);
		if (trace && S_ISREG(status.st_mode) && strcmp(child, trace->metadata_path) != 0) {
			trace->files[trace->file_count++] =
				(struct ctf_file){ .path = child, .size = status.st_size };
			search->set->stream_count++;
			search->set->stream_bytes += status.st_size;
		} else {
			free(child);
		}
		free(entries[i]);
	}
	free(entries);
	return trace;
}

static void search_in(struct search *search, const char *path, const struct stat *status, int depth)
{
	bool *is_trace =
		DICTIONARY_GET(&search->set->is_trace, bool, status->st_dev, status->st_ino);
	bool *is_visited = DICTIONARY_GET(&search->visited, bool, status->st_dev, status->st_ino);

	if (!*is_trace && !*is_visited) {
		*is_visited = true;
		*is_trace = scan_directory(search, path, depth);
	}
	search->has_found |= *is_trace;
}

char *ctf_trace_set_add(struct ctf_trace_set *set, const char *path)
{
	struct search search = { set, .root_length = strlen(path) };
	struct stat status;

	if (stat(path, &status) < 0)
		return xformat("cannot open %s: %s; give the directory of a trace", path,
			       strerror(errno));
	if (!S_ISDIR(status.st_mode))
		return xformat("%s is not a directory; give the one that holds the trace", path);
	free(set->file_starts);
	set->file_starts = NULL;
	search_in(&search, path, &status, 0);
	dictionary_free(&search.visited);
	if (search.has_found)
		return NULL;
	return xformat("there is no trace in %s: no file named metadata is in it or below it",
		       path);
}

void ctf_trace_set_free(struct ctf_trace_set *set)
{
	for (size_t i = 0; i < set->count; i++) {
		struct ctf_trace *trace = set->traces[i];

		for (size_t j = 0; j < trace->file_count; j++)
			free((char *)trace->files[j].path);
		ctf_metadata_free(trace->metadata);
		free((char *)trace->fault.message);
		free(trace->files);
		free(trace->pairs.items);
		free(trace->facts.data);
		free(trace->metadata_path);
		free(trace->path);
		free(trace);
	}
	dictionary_free(&set->is_trace);
	dictionary_free(&set->metadata_cache);
	free(set->folder_facts.data);
	free(set->file_starts);
	free(set->traces);
}
