#include "tools/ctl/call/option.h"

#include <errno.h>
#include <string.h>

#include "tools/common/alloc.h"

#define MAX_FILE_MIB 1
#define MAX_FILE_SIZE ((size_t)MAX_FILE_MIB << 20)

static char *read_text(const char *path, char *text)
{
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;
	int error = !file || ferror(file) ? errno : 0;

	if (file)
		fclose(file);
	if (error)
		return xformat("cannot read %s: %s; give --call a file of prototypes after the @",
			       path, strerror(error));
	if (memchr(text, '\0', size))
		return xformat("%s has zero bytes, so it is UTF-16 or not text; save it as UTF-8",
			       path);
	if (size > MAX_FILE_SIZE)
		return xformat("%s is larger than the limit of %d MiB; keep only the prototypes "
			       "that you want",
			       path, MAX_FILE_MIB);
	return NULL;
}

static char *add_file(struct prototype_list *list, const char *path)
{
	char *text = xcalloc(MAX_FILE_SIZE + 2, 1);
	char *error = read_text(path, text);

	if (!error)
		error = prototype_list_add(list, path, text);
	free(text);
	return error;
}

char *call_options_add(struct call_options *options, const char *value)
{
	char *origin;
	char *error;

	options->given++;
	if (strcmp(value, "@") == 0)
		return xstrdup("--call @ lacks a file name; write it straight after the @");
	if (value[0] == '@')
		return add_file(&options->prototypes, value + 1);
	origin = xformat("--call #%u", options->given);
	error = prototype_list_add(&options->prototypes, origin, value);
	free(origin);
	return error;
}

char *call_options_check(const struct call_options *options)
{
	if (options->given && !options->prototypes.count)
		return xstrdup("--call was given no function; a prototype looks like "
			       "'int puts(const char *s)'");
	return NULL;
}

bool call_options_need_pattern(const struct call_options *options,
			       const struct pattern_list *patterns)
{
	for (size_t i = 0; i < patterns->count; i++) {
		if (!patterns->items[i].excludes)
			return options->given;
	}
	return false;
}
