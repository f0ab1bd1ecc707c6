#include "tools/ctl/call/option.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/common/io.h"

#define MAX_FILE_MIB 1
#define MAX_FILE_SIZE ((size_t)MAX_FILE_MIB << 20)

static char *read_text(const char *path, struct buffer *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int error = fd < 0 ? errno : -read_all(fd, text, MAX_FILE_SIZE);

	if (fd >= 0)
		close(fd);
	buffer_add_byte(text, '\0');
	if (error && error != EFBIG)
		return xformat("cannot read %s: %s; give --call a file of prototypes after the @",
			       path, strerror(error));
	if (strlen(text->data) + 1 < text->size)
		return xformat("%s has zero bytes, so it is UTF-16 or not text; save it as UTF-8",
			       path);
	if (error)
		return xformat("%s is larger than the limit of %d MiB; keep only the prototypes "
			       "that you want",
			       path, MAX_FILE_MIB);
	return NULL;
}

static char *add_file(struct prototype_list *list, const char *path)
{
	struct buffer text = { 0 };
	char *error = read_text(path, &text) ?: prototype_list_add(list, path, text.data);

	free(text.data);
	return error;
}

char *call_options_add(struct call_options *options, const char *value)
{
	char *origin;
	char *error;

	options->option_count++;
	if (strcmp(value, "@") == 0)
		return xstrdup("--call @ lacks a file name; write it straight after the @");
	if (value[0] == '@')
		return add_file(&options->prototypes, value + 1);
	origin = xformat("--call #%u", options->option_count);
	error = prototype_list_add(&options->prototypes, origin, value);
	free(origin);
	return error;
}

char *call_options_check(const struct call_options *options)
{
	if (options->option_count && !options->prototypes.count)
		return xstrdup("--call was given no function; a prototype looks like "
			       "'int puts(const char *s)'");
	return NULL;
}

bool call_options_need_pattern(const struct call_options *options,
			       const struct pattern_list *patterns)
{
	for (size_t i = 0; i < patterns->count; i++) {
		if (!patterns->items[i].excludes)
			return options->option_count;
	}
	return false;
}
