/* The values of --call: prototypes, or @ and the name of a file of them. */
#ifndef LTTCTF_CTL_CALL_OPTION_H
#define LTTCTF_CTL_CALL_OPTION_H

#include "tools/common/pattern.h"
#include "tools/ctl/call/prototype.h"

struct call_options {
	struct prototype_list prototypes;
	unsigned int option_count;
};

/* These two return NULL, or a message for the caller to free. */
char *call_options_add(struct call_options *options, const char *value);
char *call_options_check(const struct call_options *options);

/* Whether `call:*` must be added, because the patterns would select only other events. */
bool call_options_need_pattern(const struct call_options *options,
			       const struct pattern_list *patterns);

#endif
