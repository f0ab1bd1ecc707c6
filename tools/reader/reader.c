/* <lttctf/reader.h>, over the merge and the selection that the commands use. */
#include <errno.h>
#include <locale.h>
#include <unistd.h>

#include "tools/common/packet-options.h"
#include "tools/ctf/read/merge.h"
#include "tools/filter/check.h"
#include "tools/filter/selection.h"
#include "tools/reader/values.h"

struct lttctf_reader {
	struct ctf_trace_set set;
	struct packet_options key;
	struct selection selection;
	struct ctf_range range;
	struct ctf_merge merge;
	bool is_reading;
	char *error;

	struct lttctf_item item;
	struct buffer procname;
	struct buffer hostname;
};

struct lttctf_reader *lttctf_reader_new(void)
{
	struct lttctf_reader *reader = xcalloc(1, sizeof(*reader));

	reader->range = CTF_ALL_TIME;
	return reader;
}

static void stop_reading(struct lttctf_reader *reader)
{
	if (reader->is_reading)
		ctf_merge_free(&reader->merge);
	selection_restart(&reader->selection);
	reader->is_reading = false;
}

void lttctf_reader_free(struct lttctf_reader *reader)
{
	if (!reader)
		return;
	stop_reading(reader);
	selection_free(&reader->selection);
	ctf_trace_set_free(&reader->set);
	explicit_bzero(&reader->key, sizeof(reader->key));
	free(reader->procname.data);
	free(reader->hostname.data);
	free(reader->error);
	free(reader);
}

/* The reader keeps and frees the message, which is NULL after success. */
static int set_result(struct lttctf_reader *reader, char *message, int error)
{
	free(reader->error);
	reader->error = message;
	return message ? -error : 0;
}

/* Runs a set-up step in the C locale, since its parsers must not depend on the caller's. */
static int set_up(struct lttctf_reader *reader, char *(*step)(struct lttctf_reader *, const char *),
		  const char *text, int error)
{
	locale_t old_locale;
	char *message;

	if (reader->is_reading)
		return set_result(reader,
				  xstrdup("reading has begun; call lttctf_reader_seek() first"),
				  EBUSY);
	old_locale = uselocale(must_have(newlocale(LC_ALL_MASK, "C", NULL)));
	message = step(reader, text);
	freelocale(uselocale(old_locale));
	return set_result(reader, message, error);
}

static int errno_for_path(const char *path)
{
	return access(path, R_OK) < 0 ? errno : EINVAL;
}

const char *lttctf_reader_error(const struct lttctf_reader *reader)
{
	return reader->error;
}

int lttctf_reader_set_key_file(struct lttctf_reader *reader, const char *path)
{
	struct packet_options key = { 0 };
	char *message;

	if (reader->set.count)
		return set_result(reader, xstrdup("give the key before any trace"), EBUSY);
	message = packet_options_read_key(&key, path);
	if (!message) {
		reader->key = key;
		reader->set.key = reader->key.key;
	}
	explicit_bzero(&key, sizeof(key));
	return set_result(reader, message, errno_for_path(path));
}

static char *add_traces(struct lttctf_reader *reader, const char *directory)
{
	return ctf_trace_set_add(&reader->set, directory);
}

int lttctf_reader_add(struct lttctf_reader *reader, const char *directory)
{
	return set_up(reader, add_traces, directory, errno_for_path(directory));
}

static char *check_patterns(const struct lttctf_reader *reader, const char *patterns)
{
	struct pattern_list list = { 0 };
	char *message = pattern_list_add(&list, patterns);

	for (size_t i = 0; !message && i < list.count; i++)
		message = selection_pattern_problem(&list.items[i], &reader->set, NULL);
	pattern_list_free(&list);
	return message;
}

static char *add_patterns(struct lttctf_reader *reader, const char *patterns)
{
	struct selection *selection = &reader->selection;

	selection_restart(selection);
	return check_patterns(reader, patterns) ?: pattern_list_add(&selection->patterns, patterns);
}

int lttctf_reader_select(struct lttctf_reader *reader, const char *patterns)
{
	return set_up(reader, add_patterns, patterns, EINVAL);
}

static char *add_condition(struct lttctf_reader *reader, const char *expression)
{
	struct filter trial = { 0 };
	char *message = filter_add(&trial, expression);

	filter_resolve_names(&trial, &reader->set);
	message = message ?: filter_field_problem(&trial, &reader->set, NULL);
	filter_free(&trial);
	message = message ?: filter_add(&reader->selection.filter, expression);
	filter_resolve_names(&reader->selection.filter, &reader->set);
	return message;
}

int lttctf_reader_filter(struct lttctf_reader *reader, const char *expression)
{
	return set_up(reader, add_condition, expression, EINVAL);
}

void lttctf_reader_seek(struct lttctf_reader *reader, int64_t begin_ns, int64_t end_ns)
{
	stop_reading(reader);
	reader->range = (struct ctf_range){ begin_ns, end_ns };
}

static const char *terminated_copy(struct buffer *copy, struct ctf_text text)
{
	if (!text.bytes)
		return NULL;
	copy->size = 0;
	buffer_add(copy, text.bytes, text.length);
	buffer_add_byte(copy, '\0');
	return copy->data;
}

static void describe_fault(struct lttctf_item *item, const struct ctf_fault *fault)
{
	item->kind = LTTCTF_ITEM_FAULT;
	item->file = fault->path;
	item->message = fault->message;
	item->offset = fault->offset;
	item->line = fault->line;
}

static void describe_origin(struct lttctf_reader *reader, const struct ctf_item *found)
{
	struct lttctf_item *item = &reader->item;

	item->time_ns = found->time;
	item->file = found->stream->packet.file.path;
	item->pid = found->pid;
	item->tid = found->tid;
	item->procname = terminated_copy(&reader->procname, found->procname);
	item->hostname = terminated_copy(&reader->hostname, found->hostname);
	item->packet_context = to_public(&found->stream->packet.context);
}

static void describe_loss(struct lttctf_item *item, const struct ctf_loss *loss)
{
	item->kind = LTTCTF_ITEM_LOSS;
	item->discarded = loss->discarded;
	item->overwritten = loss->overwritten;
	item->missing_packets = loss->packets;
}

static void describe_event(struct lttctf_item *item, const struct ctf_item *event)
{
	item->kind = LTTCTF_ITEM_EVENT;
	item->name = event->event->class.name;
	item->log_level = event->event->class.log_level;
	item->fields = to_public(&event->fields);
	item->context = to_public(&event->context);
	item->stream_context = to_public(&event->stream_context);
}

const struct lttctf_item *lttctf_reader_next(struct lttctf_reader *reader)
{
	struct lttctf_item *item = &reader->item;
	const struct ctf_item *found;

	if (!reader->is_reading)
		ctf_merge_start(&reader->merge, &reader->set, reader->range);
	reader->is_reading = true;
	do {
		found = ctf_merge_next(&reader->merge);
		if (!found)
			return NULL;
	} while (!selection_takes(&reader->selection, found));

	*item = (struct lttctf_item){
		.trace = found->trace->path, .pid = -1, .tid = -1, .log_level = -1
	};
	if (found->kind == CTF_ITEM_FAULT) {
		describe_fault(item, &found->fault);
		return item;
	}
	describe_origin(reader, found);
	if (found->kind == CTF_ITEM_LOSS)
		describe_loss(item, &found->loss);
	else
		describe_event(item, found);
	return item;
}
