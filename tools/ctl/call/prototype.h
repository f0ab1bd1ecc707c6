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

/* The list takes a prototype whose name it lacks. Returns NULL, or a message to free. */
char *prototype_list_insert(struct prototype_list *list, const struct prototype *prototype);

/* NULL if there is none. */
const struct prototype *prototype_list_find(const struct prototype_list *list, const char *name);

/* How a value of that type is recorded; 0 for void. */
uint8_t prototype_field_type(struct c_type type, bool is_result);

bool prototypes_have_same_types(const struct prototype *left, const struct prototype *right);

/* Some functions break behind a wrapper. Returns words that complete "it ...", or else NULL. */
const char *prototype_why_untraceable(const char *text);

void prototype_free(struct prototype *prototype);
void prototype_list_free(struct prototype_list *list);

#endif
