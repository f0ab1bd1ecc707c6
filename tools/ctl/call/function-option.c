/* The values of --function. */
#include <string.h>

#include "liblttctf/shared/function-pattern.h"
#include "tools/common/alloc.h"
#include "tools/ctl/call/option.h"

#define MAX_FUNCTION_PATTERNS 256

/* A C++ name may have parentheses too, as in Less::operator(). */
static bool is_prototype(const char *value)
{
	const char *parenthesis = strchr(value, '(');
	const char *keyword = strstr(value, "operator(");

	return value[0] == '@' || (parenthesis && parenthesis != value && !strstr(value, "::") &&
				   (!keyword || keyword + strlen("operator") != parenthesis));
}

static char *check_pattern(const char *text, const char *whole)
{
	struct lttctf_function_pattern pattern = lttctf_function_pattern_parse(text);

	if (!pattern.glob_length || (pattern.module && !*pattern.module))
		return xformat(
			"--function \"%s\" lacks a name; give one such as parse, 'ns::Class::*' "
			"or '*@libz'",
			whole);
	if (!strstr(text, "operator") && strpbrk(text, "(<"))
		return xformat("--function \"%s\" has parameters or template arguments; leave them "
			       "out of a C++ name, as in 'ns::Class::method'",
			       whole);
	return NULL;
}

static char *add_pattern(struct call_options *options, const char *text, const char *whole)
{
	char *error = check_pattern(text, whole);

	if (error)
		return error;
	if (options->pattern_count == MAX_FUNCTION_PATTERNS)
		return xformat("--function has more patterns than the limit of %d; use globs",
			       MAX_FUNCTION_PATTERNS);
	options->patterns = xgrow(options->patterns, &options->pattern_capacity,
				  options->pattern_count + 1, sizeof(*options->patterns));
	options->patterns[options->pattern_count++] = xstrdup(text);
	return NULL;
}

char *call_options_add_function(struct call_options *options, const char *value)
{
	char *error = NULL;
	char *copy;

	options->function_option_count++;
	if (is_prototype(value))
		return call_prototypes_add(&options->function_prototypes, "--function",
					   options->function_option_count, value);
	copy = xstrdup(value);
	for (char *rest = copy; rest && !error;)
		error = add_pattern(options, pattern_trim(strsep(&rest, ",")), value);
	free(copy);
	return error;
}

char *call_options_check_functions(const struct call_options *options)
{
	bool chooses_any = options->function_prototypes.count;

	for (size_t i = 0; i < options->pattern_count; i++)
		chooses_any |= options->patterns[i][0] != '!';
	if (options->function_option_count && !chooses_any)
		return xstrdup("--function chooses no function; to take all but some, write "
			       "'*,!NAME'");
	return NULL;
}
