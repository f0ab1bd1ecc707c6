#include "tools/ctl/call/table.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/shared/call-table.h"
#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/sys.h"
#include "tools/common/io.h"
#include "tools/common/message.h"

struct fields {
	unsigned int count;
	const uint8_t *types;
	char *const *names;
};

/* Adds zeros, and returns their offset. */
static uint32_t reserve(struct buffer *table, size_t size)
{
	memset(buffer_reserve(table, size), 0, size);
	table->size += size;
	return table->size - size;
}

static uint32_t append_string(struct buffer *table, const char *string)
{
	uint32_t offset = table->size;

	buffer_add(table, string, strlen(string) + 1);
	return offset;
}

static uint32_t append_descriptor(struct buffer *table, const char *function, enum lttctf_role role,
				  struct fields fields)
{
	char *name =
		xformat("call:%s_%s", function, role == LTTCTF_ROLE_SPAN_END ? "end" : "begin");
	struct lttctf_descriptor descriptor = {
		.version = LTTCTF_DESCRIPTOR_VERSION,
		.level = LTTCTF_LEVEL_DEBUG,
		.role = role,
		.field_count = fields.count,
	};
	uint32_t offset;

	reserve(table, lttctf_round_up(table->size, LTTCTF_DESCRIPTOR_ALIGNMENT) - table->size);
	offset = reserve(table, sizeof(descriptor));
	append_string(table, name);
	for (unsigned int i = 0; i < fields.count; i++) {
		buffer_add(table, &fields.types[i], 1);
		append_string(table, fields.names[i]);
	}
	descriptor.size = table->size - offset;
	memcpy(table->data + offset, &descriptor, sizeof(descriptor));
	free(name);
	return offset;
}

static struct lttctf_call_entry append_function(struct buffer *table, const struct prototype *call)
{
	const struct fields fields[LTTCTF_CALL_EVENTS] = {
		[LTTCTF_CALL_BEGIN] = { call->parameter_count, call->parameter_types,
					call->parameter_names },
		[LTTCTF_CALL_END] = { call->result != 0, &call->result, (char *[]){ "ret" } },
		[LTTCTF_CALL_UNWOUND] = { 1, (uint8_t[]){ LTTCTF_TYPE_BOOL },
					  (char *[]){ "unwound" } },
	};
	struct lttctf_call_entry entry = { .name_offset = append_string(table, call->name) };

	for (int event = 0; event < LTTCTF_CALL_EVENTS; event++)
		entry.descriptor_offsets[event] = append_descriptor(
			table, call->name,
			event == LTTCTF_CALL_BEGIN ? LTTCTF_ROLE_SPAN_BEGIN : LTTCTF_ROLE_SPAN_END,
			fields[event]);
	return entry;
}

static void put_entry(struct buffer *table, size_t *index, struct lttctf_call_entry entry)
{
	memcpy(table->data + sizeof(struct lttctf_call_table) + (*index)++ * sizeof(entry), &entry,
	       sizeof(entry));
}

static struct buffer make_table(const struct call_options *options)
{
	const struct prototype_list *lists[] = { &options->prototypes,
						 &options->function_prototypes };
	struct lttctf_call_table header = {
		LTTCTF_CALLS_VERSION, { lists[0]->count, lists[1]->count, options->pattern_count }
	};
	struct buffer table = { 0 };
	size_t index = 0;

	buffer_add(&table, &header, sizeof(header));
	reserve(&table, call_table_count(options) * sizeof(header.entries[0]));
	for (size_t list = 0; list < ARRAY_SIZE(lists); list++) {
		for (size_t i = 0; i < lists[list]->count; i++)
			put_entry(&table, &index, append_function(&table, &lists[list]->items[i]));
	}
	for (size_t i = 0; i < options->pattern_count; i++)
		put_entry(&table, &index,
			  (struct lttctf_call_entry){
				  .name_offset = append_string(&table, options->patterns[i]) });
	return table;
}

/* Returns 0 or an errno value. */
static int write_table(const char *path, const struct buffer *table)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	int error;

	if (fd < 0)
		return errno;
	/* The umask may have shut the program out. */
	fchmod(fd, S_IRUSR | S_IWUSR);
	error = -write_all_at(fd, table->data, table->size, 0);
	close(fd);
	return error;
}

bool call_table_publish(const struct call_options *options, const char *rundir)
{
	struct buffer table;
	char *path;
	int error;

	if (!call_table_count(options))
		return true;
	table = make_table(options);
	path = xformat("%s/" LTTCTF_CALLS_NAME, rundir);
	error = write_table(path, &table);
	if (error)
		say("cannot write %s: %s; make room there, or set LTTCTF_RUNDIR to another "
		    "directory",
		    path, strerror(error));
	else if (setenv(LTTCTF_CALLS_VARIABLE, "1", 1) < 0)
		must_have(NULL);
	free(path);
	free(table.data);
	return !error;
}
