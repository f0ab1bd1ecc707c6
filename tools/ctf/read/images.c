#include "tools/ctf/read/images.h"

#include "tools/common/alloc.h"
#include "tools/ctf/model/bits.h"

/* The traces with one `image_id`. Writers race to make their files, so they are joined by time. */
struct writer {
	const struct ctf_trace *trace; /* the first */
	int64_t start;
	struct writer *first; /* of the writers of its image */
	const struct ctf_trace *inside; /* in that first one: the image's first trace from inside */
	const struct writer *outside; /* also there: its latest writer from outside */
	bool is_replaced; /* also there */
};

bool ctf_trace_is_from_outside(const struct ctf_trace *trace)
{
	return ctf_metadata_env(trace->metadata, "observer");
}

static bool has_origin(const struct ctf_trace *trace, const char *origin)
{
	return strcmp(ctf_metadata_env_text(trace->metadata, "image_origin") ?: "", origin) == 0;
}

bool ctf_trace_is_attached(const struct ctf_trace *trace)
{
	return has_origin(trace, "attach");
}

static int compare_processes(const struct ctf_trace *one, const struct ctf_trace *other)
{
	return ctf_compare(one->pid, other->pid) ?:
						   strcmp(one->hostname ?: "", other->hostname ?: "");
}

static int compare_writers(const void *one, const void *other)
{
	const struct writer *left = *(struct writer *const *)one;
	const struct writer *right = *(struct writer *const *)other;

	return compare_processes(left->trace, right->trace)   ?:
		       ctf_compare(left->start, right->start) ?:
		       ctf_compare((int64_t)left->trace->index, (int64_t)right->trace->index);
}

static bool is_found_late(const struct writer *writer)
{
	return ctf_trace_is_from_outside(writer->trace) && ctf_trace_is_attached(writer->trace);
}

static bool have_one_name(const struct writer *one, const struct writer *other)
{
	return strcmp(one->trace->procname ?: "", other->trace->procname ?: "") == 0;
}

/*
 * `image` is the first writer of the image that had this pid before, and `next` is the pid's next
 * writer, or NULL. A probe that finds a process a second time has been restarted, or has learnt of
 * an exec from /proc, after the new program's runtime began. The name tells which.
 */
static bool belongs_to(const struct writer *writer, const struct writer *image,
		       const struct writer *next)
{
	const struct writer *outside = image->outside;

	if (ctf_trace_is_attached(writer->trace))
		return !is_found_late(writer) || !outside || have_one_name(outside, writer);
	if (!ctf_trace_is_from_outside(writer->trace))
		return outside && !image->inside &&
		       !(next && is_found_late(next) && have_one_name(next, writer) &&
			 !have_one_name(next, outside));
	/* A child that shares its parent's buffer file has the time of that file. */
	return outside ? outside->start == writer->start :
			 has_origin(image->trace, "shared") && has_origin(writer->trace, "fork");
}

static int64_t parent_of(const struct writer *writer)
{
	const struct ctf_env_entry *parent = ctf_metadata_env(writer->trace->metadata, "vppid");

	return parent ? parent->number : -1;
}

/* Both are from outside. The later one may also be of a new process with an old pid. */
static bool follows_exec(const struct writer *later, const struct writer *earlier)
{
	return has_origin(later->trace, "exec") ||
	       (is_found_late(later) && parent_of(later) == parent_of(earlier));
}

/* These are the writers of one pid, in order of time. */
static void join_writers_of_pid(struct writer **writers, size_t count)
{
	const struct writer *last_outside = NULL;
	struct writer *image = NULL;

	for (size_t i = 0; i < count; i++) {
		struct writer *writer = writers[i];

		if (!image || !writer->start ||
		    !belongs_to(writer, image, i + 1 < count ? writers[i + 1] : NULL))
			image = writer;
		writer->first = image;
		if (!ctf_trace_is_from_outside(writer->trace)) {
			image->inside = image->inside ?: writer->trace;
			continue;
		}
		if (last_outside && last_outside->first != image)
			last_outside->first->is_replaced = follows_exec(writer, last_outside);
		last_outside = image->outside = writer;
	}
}

static void join_writers(struct writer **writers, size_t count)
{
	size_t first = 0;

	qsort(writers, count, sizeof(void *), compare_writers);
	for (size_t end = 1; end <= count; end++) {
		if (end < count && !compare_processes(writers[first]->trace, writers[end]->trace))
			continue;
		join_writers_of_pid(writers + first, end - first);
		first = end;
	}
}

static struct writer *writer_of(struct dictionary *writers, const struct ctf_trace *trace)
{
	const char *id =
		trace->metadata ? ctf_metadata_env_text(trace->metadata, "image_id") : NULL;

	return id ? dictionary_get(writers, id, strlen(id), sizeof(struct writer)) : NULL;
}

static void find_primary_traces(struct ctf_trace_set *set)
{
	struct dictionary writers = { 0 };
	struct writer **sorted = xcalloc(set->count, sizeof(void *));
	size_t count = 0;

	for (size_t i = 0; i < set->count; i++) {
		struct writer *writer = writer_of(&writers, set->traces[i]);
		const struct ctf_env_entry *start;

		if (!writer || writer->trace)
			continue;
		start = ctf_metadata_env(set->traces[i]->metadata, "image_start_ns");
		*writer = (struct writer){ set->traces[i], .start = start ? start->number : 0 };
		sorted[count++] = writer;
	}
	join_writers(sorted, count);
	for (size_t i = 0; i < set->count; i++) {
		const struct writer *writer = writer_of(&writers, set->traces[i]);

		set->traces[i]->primary =
			writer ? writer->first->inside ?: writer->first->trace : set->traces[i];
		set->traces[i]->is_replaced = writer && writer->first->is_replaced;
	}
	free(sorted);
	dictionary_free(&writers);
}

const struct ctf_trace *ctf_primary_trace(const struct ctf_trace *trace)
{
	struct ctf_trace_set *set = trace->set;

	/* A trace that was added since may belong with earlier ones. */
	if (set && !set->traces[set->count - 1]->primary)
		find_primary_traces(set);
	return trace->primary ?: trace;
}
