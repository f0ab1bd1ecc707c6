/* Finds the entry that suppresses a leak, by the rules of the tool that it was written for. */
#ifndef LTTCTF_SUPPRESS_MATCH_H
#define LTTCTF_SUPPRESS_MATCH_H

#include "tools/suppress/file.h"
#include "tools/symbols/symbols.h"

/* Starts with the first two set. */
struct suppression_matcher {
	const struct suppressions *all;
	struct symbols *symbols;
	struct dictionary real_paths; /* by module */
};

/*
 * The first that matches, or NULL. `allocator` is the function that the stack has called, as in
 * "calloc". The stack may be NULL.
 */
const struct suppression *suppression_for(struct suppression_matcher *matcher,
					  const char *allocator, const struct stack *stack,
					  enum suppressed_kind kind);
void suppression_matcher_free(struct suppression_matcher *matcher);

/* Whether a pattern of LeakSanitizer's matches the text, which may be NULL. */
bool sanitizer_pattern_matches(const char *pattern, const char *text);

#endif
