#include "liblttctf/shared/function-pattern.h"

#include <string.h>

#include "liblttctf/shared/glob.h"

#define ANONYMOUS "(anonymous namespace)::"
#define OPERATOR "operator"

struct lttctf_function_pattern lttctf_function_pattern_parse(const char *text)
{
	const char *glob = text + (text[0] == '!');
	size_t length = strcspn(glob, "@");

	return (struct lttctf_function_pattern){
		.glob = glob,
		.glob_length = length,
		.module = glob[length] ? glob + length + 1 : NULL,
		.excludes = glob != text,
		.is_exact = strcspn(glob, "*?[\\") >= length,
	};
}

/* Both libz and libz.so.1 name /lib/libz.so.1. */
static bool names_module(const char *glob, const char *path)
{
	const char *name = basename(path);
	const char *suffix = strstr(name, ".so");

	if (strchr(glob, '/'))
		return lttctf_glob_match(glob, strlen(glob), path, strlen(path));
	return lttctf_glob_match(glob, strlen(glob), name, strlen(name)) ||
	       (suffix && lttctf_glob_match(glob, strlen(glob), name, suffix - name));
}

bool lttctf_module_is_runtime(const char *path)
{
	static const char *const globs[] = {
		"ld-linux*", "libc",	     "libm",	    "libmvec",	    "libpthread",
		"libdl",     "librt",	     "libresolv",   "libnss_*",	    "libgcc_s",
		"libstdc++", "libc++*",	     "libunwind*",  "libatomic",    "lib[almt]san",
		"libubsan",  "libclang_rt*", "libjemalloc", "libtcmalloc*", "liblttctf*",
	};

	for (size_t i = 0; i < sizeof(globs) / sizeof(*globs); i++) {
		if (names_module(globs[i], path))
			return true;
	}
	return false;
}

enum lttctf_function_reach
lttctf_function_pattern_reach(const struct lttctf_function_pattern *pattern, const char *path)
{
	if (pattern->module)
		return names_module(pattern->module, path) ? LTTCTF_REACHES_ALL :
							     LTTCTF_REACHES_NONE;
	if (pattern->excludes || !lttctf_module_is_runtime(path))
		return LTTCTF_REACHES_ALL;
	return pattern->is_exact ? LTTCTF_REACHES_EXPORTS : LTTCTF_REACHES_NONE;
}

static bool is_spelled(const struct lttctf_function_pattern *pattern, const char *text)
{
	return strncmp(text, pattern->glob, pattern->glob_length) == 0 &&
	       !text[pattern->glob_length];
}

/* A name such as operator[] is meant as it is. */
bool lttctf_function_pattern_matches(const struct lttctf_function_pattern *pattern,
				     const char *symbol, const char *name)
{
	return is_spelled(pattern, symbol) || is_spelled(pattern, name) ||
	       (!pattern->is_exact &&
		lttctf_glob_match(pattern->glob, pattern->glob_length, name, strlen(name)));
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *after_brackets(const char *text)
{
	for (int depth = 0; *text; text++) {
		depth += (*text == '<' || *text == '(') -
			 ((*text == '>' && text[-1] != '-') || *text == ')');
		if (!depth)
			return text + 1;
	}
	return text;
}

/* The brackets of an operator, and those of Rust's <T as Trait>, are part of the name. */
static size_t length_to_keep(const char *text, bool starts_word)
{
	const char *symbols = text + strlen(OPERATOR);

	if (starts_word && starts_with(text, OPERATOR))
		return strlen(OPERATOR) +
		       (starts_with(symbols, "()") ? 2 : strspn(symbols, "<>=-"));
	if (*text == '<' || *text == '(')
		return starts_word && *text == '<' ? after_brackets(text) - text : 0;
	return !starts_with(text, "[abi:") && !starts_with(text, " <");
}

void lttctf_function_name(char name[LTTCTF_FUNCTION_NAME_SIZE], const char *symbol,
			  const char *demangled)
{
	const char *at = demangled ?: symbol;
	size_t used = 0;

	while (*at && used < LTTCTF_FUNCTION_NAME_SIZE - 1) {
		size_t kept = demangled ? length_to_keep(at, !used || name[used - 1] == ':') :
					  !strchr(".@", *at) || at == symbol;

		if (!kept && !demangled)
			break;
		if (!kept && starts_with(at, ANONYMOUS))
			at += strlen(ANONYMOUS);
		else if (!kept)
			at = *at == '[' ? at + strcspn(at, "]") + !!strchr(at, ']') :
					  after_brackets(at + (*at == ' '));
		for (; kept && used < LTTCTF_FUNCTION_NAME_SIZE - 1; kept--)
			name[used++] = *at++;
	}
	name[used] = '\0';
}

static bool has_suffix(const char *symbol, const char *suffix)
{
	for (const char *at = symbol; (at = strstr(at, suffix)); at++) {
		char next = at[strlen(suffix)];

		/* Rust writes :: as two dots. */
		if (at > symbol && at[-1] != '.' && (!next || next == '.'))
			return true;
	}
	return false;
}

enum lttctf_function_form lttctf_function_form(const char *symbol)
{
	if (!strchr(symbol, '.'))
		return LTTCTF_FUNCTION_WHOLE;
	if (has_suffix(symbol, ".cold"))
		return LTTCTF_FUNCTION_COLD;
	if (has_suffix(symbol, ".part"))
		return LTTCTF_FUNCTION_PART;
	return has_suffix(symbol, ".isra") || has_suffix(symbol, ".constprop") ||
			       has_suffix(symbol, ".specialized") ?
		       LTTCTF_FUNCTION_CLONE :
		       LTTCTF_FUNCTION_WHOLE;
}
