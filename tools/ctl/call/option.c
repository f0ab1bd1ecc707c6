#include "tools/ctl/call/option.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/common/io.h"

#define CALL_PATTERNS ",call:*"
#define FUNCTION_PATTERNS ",func:*_begin,func:*_end,func:unwind,func:skipped"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"
#define MAX_FILE_MIB 1
#define MAX_FILE_SIZE ((size_t)MAX_FILE_MIB << 20)

static char *read_text(const char *option, const char *path, struct buffer *text)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int error = fd < 0 ? errno : -read_all(fd, text, MAX_FILE_SIZE);

	if (fd >= 0)
		close(fd);
	buffer_add_byte(text, '\0');
	if (error && error != EFBIG)
		return xformat("cannot read %s: %s; give %s a file of prototypes after the @", path,
			       strerror(error), option);
	if (strlen(text->data) + 1 < text->size)
		return xformat("%s has zero bytes, so it is UTF-16 or not text; save it as UTF-8",
			       path);
	if (error)
		return xformat("%s is larger than the limit of %d MiB; keep only the prototypes "
			       "that you want",
			       path, MAX_FILE_MIB);
	return NULL;
}

static char *add_file(struct prototype_list *list, const char *option, const char *path)
{
	struct buffer text = { 0 };
	char *error = read_text(option, path, &text) ?: prototype_list_add(list, path, text.data);

	free(text.data);
	return error;
}

char *call_prototypes_add(struct prototype_list *list, const char *option, unsigned int number,
			  const char *value)
{
	char *origin;
	char *error;

	if (strcmp(value, "@") == 0)
		return xformat("%s @ lacks a file name; write it straight after the @", option);
	if (value[0] == '@')
		return add_file(list, option, value + 1);
	origin = xformat("%s #%u", option, number);
	error = prototype_list_add(list, origin, value);
	free(origin);
	return error;
}

char *call_options_add(struct call_options *options, const char *value)
{
	options->option_count++;
	if (!*value || value[strspn(value, NAME_LETTERS)])
		return call_prototypes_add(&options->prototypes, "--call", options->option_count,
					   value);
	if (prototype_why_untraceable(value))
		return xformat("--call cannot trace %s, since it %s; leave it out", value,
			       prototype_why_untraceable(value));
	pairs_add(&options->names, "name", value);
	return NULL;
}

char *call_options_check(const struct call_options *options)
{
	if (options->option_count && !options->prototypes.count && !options->names.count)
		return xstrdup("--call was given no function; a prototype looks like "
			       "'int puts(const char *s)'");
	return call_options_check_functions(options);
}

const char *call_options_needed_patterns(const struct call_options *options,
					 const struct pattern_list *patterns)
{
	for (size_t i = 0; i < patterns->count; i++) {
		if (patterns->items[i].excludes)
			continue;
		if (options->function_option_count)
			return options->option_count ? CALL_PATTERNS FUNCTION_PATTERNS :
						       FUNCTION_PATTERNS;
		return options->option_count ? CALL_PATTERNS : "";
	}
	return "";
}

void call_options_free(struct call_options *options)
{
	prototype_list_free(&options->prototypes);
	pairs_free(&options->names);
	prototype_list_free(&options->function_prototypes);
	for (size_t i = 0; i < options->pattern_count; i++)
		free(options->patterns[i]);
	free(options->patterns);
}
