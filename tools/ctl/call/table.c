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
static uint32_t reserve(struct buffer *image, size_t size)
{
	memset(buffer_reserve(image, size), 0, size);
	image->size += size;
	return image->size - size;
}

static uint32_t append_string(struct buffer *image, const char *string)
{
	uint32_t offset = image->size;

	buffer_add(image, string, strlen(string) + 1);
	return offset;
}

static uint32_t append_descriptor(struct buffer *image, const char *function, enum lttctf_role role,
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

	reserve(image, lttctf_round_up(image->size, LTTCTF_DESCRIPTOR_ALIGNMENT) - image->size);
	offset = reserve(image, sizeof(descriptor));
	append_string(image, name);
	for (unsigned int i = 0; i < fields.count; i++) {
		buffer_add(image, &fields.types[i], 1);
		append_string(image, fields.names[i]);
	}
	descriptor.size = image->size - offset;
	memcpy(image->data + offset, &descriptor, sizeof(descriptor));
	free(name);
	return offset;
}

static struct lttctf_call_entry append_function(struct buffer *image, const struct prototype *call)
{
	const struct fields fields[LTTCTF_CALL_EVENTS] = {
		[LTTCTF_CALL_BEGIN] = { call->parameter_count, call->parameter_types,
					call->parameter_names },
		[LTTCTF_CALL_END] = { call->result != 0, &call->result, (char *[]){ "ret" } },
		[LTTCTF_CALL_UNWOUND] = { 1, (uint8_t[]){ LTTCTF_TYPE_BOOL },
					  (char *[]){ "unwound" } },
	};
	struct lttctf_call_entry entry = { .name_offset = append_string(image, call->name) };

	for (int event = 0; event < LTTCTF_CALL_EVENTS; event++)
		entry.descriptor_offsets[event] = append_descriptor(
			image, call->name,
			event == LTTCTF_CALL_BEGIN ? LTTCTF_ROLE_SPAN_BEGIN : LTTCTF_ROLE_SPAN_END,
			fields[event]);
	return entry;
}

static struct buffer make_image(const struct prototype_list *list)
{
	struct lttctf_call_table header = { LTTCTF_CALLS_VERSION, list->count };
	struct buffer image = { 0 };

	buffer_add(&image, &header, sizeof(header));
	reserve(&image, list->count * sizeof(header.entries[0]));
	for (size_t i = 0; i < list->count; i++) {
		struct lttctf_call_entry entry = append_function(&image, &list->items[i]);

		memcpy(image.data + sizeof(header) + i * sizeof(entry), &entry, sizeof(entry));
	}
	return image;
}

/* Returns 0 or an errno value. */
static int write_image(const char *path, const struct buffer *image)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
	int error;

	if (fd < 0)
		return errno;
	/* The umask may have shut the program out. */
	fchmod(fd, S_IRUSR | S_IWUSR);
	error = -write_all_at(fd, image->data, image->size, 0);
	close(fd);
	return error;
}

bool call_table_publish(const struct prototype_list *list, const char *rundir)
{
	struct buffer image;
	char *path;
	int error;

	if (!list->count)
		return true;
	image = make_image(list);
	path = xformat("%s/" LTTCTF_CALLS_NAME, rundir);
	error = write_image(path, &image);
	if (error)
		say("cannot write %s: %s; make room there, or set LTTCTF_RUNDIR to another "
		    "directory",
		    path, strerror(error));
	else if (setenv(LTTCTF_CALLS_VARIABLE, "1", 1) < 0)
		must_have(NULL);
	free(path);
	free(image.data);
	return !error;
}
