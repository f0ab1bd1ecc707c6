#include "tools/ctf/read/images.h"

#include "tools/common/alloc.h"
#include "tools/ctf/model/bits.h"

/* The traces with one `image_id`. Writers race to make their files, so they are joined by time. */
struct writer {
	const struct ctf_trace *trace; /* the first */
	int64_t start;
	struct writer *first; /* of the writers of its image */
	const struct ctf_trace *inside; /* in that first one: the image's first trace from inside */
	int64_t outside_start; /* also there: when the image was first seen from outside, or 0 */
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

/* `image` is the first writer of the image that had this pid before. */
static bool belongs_to(const struct writer *writer, const struct writer *image)
{
	if (ctf_trace_is_attached(writer->trace))
		return true;
	if (!ctf_trace_is_from_outside(writer->trace))
		return image->outside_start && !image->inside;
	/* A child that shares its parent's buffer file has the time of that file. */
	return image->outside_start ?
		       image->outside_start == writer->start :
		       has_origin(image->trace, "shared") && has_origin(writer->trace, "fork");
}

static void join_writers(struct writer **writers, size_t count)
{
	struct writer *image = NULL;

	qsort(writers, count, sizeof(void *), compare_writers);
	for (size_t i = 0; i < count; i++) {
		struct writer *writer = writers[i];

		if (!image || !writer->start || compare_processes(image->trace, writer->trace)) {
			image = writer;
		} else if (!belongs_to(writer, image)) {
			/* The probe sees each fork, so this cannot be a new process with an old
			 * pid. */
			image->is_replaced = image->outside_start &&
					     ctf_trace_is_from_outside(writer->trace) &&
					     has_origin(writer->trace, "exec");
			image = writer;
		}
		writer->first = image;
		if (ctf_trace_is_from_outside(writer->trace))
			image->outside_start = writer->start;
		else if (!image->inside)
			image->inside = writer->trace;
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
