/* Reads C prototypes, as people type them or paste them from a header. */
#ifndef LTTCTF_CTL_CALL_PROTOTYPE_H
#define LTTCTF_CTL_CALL_PROTOTYPE_H

#include <lttctf/abi.h>

#include "tools/ctl/call/known-types.h"

#define MAX_PROTOTYPES 4096

/* Its types are from enum lttctf_type. */
struct prototype {
	char *name;
	char *location;
	uint8_t result; /* 0 for void */
	unsigned int parameter_count;
	uint8_t parameter_types[LTTCTF_MAX_FIELDS];
	char *parameter_names[LTTCTF_MAX_FIELDS];
};

struct prototype_list {
	struct prototype *items; /* in strcmp() order of their names, each of which comes once */
	size_t count;
	size_t capacity;
	struct typedefs typedefs;
};

/* Returns NULL, or a message that starts with ORIGIN:LINE:COLUMN, for the caller to free. */
char *prototype_list_add(struct prototype_list *list, const char *origin, const char *text);

void prototype_list_free(struct prototype_list *list);

#endif
