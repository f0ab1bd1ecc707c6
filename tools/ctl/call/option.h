/* The values of --call and --function: prototypes, @ and a file of them, or patterns. */
#ifndef LTTCTF_CTL_CALL_OPTION_H
#define LTTCTF_CTL_CALL_OPTION_H

#include "tools/common/pairs.h"
#include "tools/common/pattern.h"
#include "tools/ctl/call/prototype.h"

struct call_options {
	struct prototype_list prototypes;
	struct pairs names; /* whose prototypes are to come from debug data */
	unsigned int option_count;

	/* These are --function's. */
	struct prototype_list function_prototypes;
	char **patterns; /* for lttctf_function_pattern_parse() */
	size_t pattern_count;
	size_t pattern_capacity;
	unsigned int function_option_count;
};

/* These return NULL, or a message for the caller to free. */
char *call_options_add(struct call_options *options, const char *value);
char *call_options_check(const struct call_options *options);
char *call_options_add_function(struct call_options *options, const char *value);
char *call_options_check_functions(const struct call_options *options);
char *call_prototypes_add(struct prototype_list *list, const char *option, unsigned int number,
			  const char *value);

/* The patterns to add if these would select only other events, each after a comma. */
const char *call_options_needed_patterns(const struct call_options *options,
					 const struct pattern_list *patterns);

void call_options_free(struct call_options *options);

#endif
