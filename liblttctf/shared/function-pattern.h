/* Which functions --function chooses, and what it calls them, for the shim and the tools alike. */
#ifndef LTTCTF_SHARED_FUNCTION_PATTERN_H
#define LTTCTF_SHARED_FUNCTION_PATTERN_H

#include <stdbool.h>
#include <stddef.h>

/* A longer name is cut. */
#define LTTCTF_FUNCTION_NAME_SIZE 256

/* [!]GLOB[@MODULE]. Its texts point into what was parsed. */
struct lttctf_function_pattern {
	const char *glob;
	size_t glob_length;
	const char *module; /* or NULL */
	bool excludes;
	bool is_exact; /* the glob has no wildcard */
};

struct lttctf_function_pattern lttctf_function_pattern_parse(const char *text);

/* Whether it is libc or the like, which a pattern covers only by name. */
bool lttctf_module_is_runtime(const char *path);

enum lttctf_function_reach {
	LTTCTF_REACHES_NONE,
	LTTCTF_REACHES_EXPORTS, /* as they are spelled in the dynamic symbol table */
	LTTCTF_REACHES_ALL,
};

enum lttctf_function_reach
lttctf_function_pattern_reach(const struct lttctf_function_pattern *pattern, const char *path);

static inline bool lttctf_function_is_reached(enum lttctf_function_reach reach, bool is_exported)
{
	return reach == LTTCTF_REACHES_ALL || (reach == LTTCTF_REACHES_EXPORTS && is_exported);
}

bool lttctf_function_pattern_matches(const struct lttctf_function_pattern *pattern,
				     const char *symbol, const char *name);

/*
 * The name has no parameters, template arguments, version or suffix such as .isra.0. `demangled` is
 * the symbol demangled without its parameters, or NULL if it is not mangled.
 */
void lttctf_function_name(char name[LTTCTF_FUNCTION_NAME_SIZE], const char *symbol,
			  const char *demangled);

/* What the compiler has made of a function, by the suffix of its symbol. */
enum lttctf_function_form {
	LTTCTF_FUNCTION_WHOLE,
	LTTCTF_FUNCTION_CLONE, /* with other parameters than in the source */
	LTTCTF_FUNCTION_PART, /* what is left after its beginning was inlined */
	LTTCTF_FUNCTION_COLD, /* code that it jumps to, which is not a function */
};

enum lttctf_function_form lttctf_function_form(const char *symbol);

#endif
