/* Decides by a field's type alone whether a comparison in a filter can be true. */
#ifndef LTTCTF_FILTER_COMPARISON_H
#define LTTCTF_FILTER_COMPARISON_H

#include "liblttctf/shared/filter-operand.h"
#include "tools/ctf/model/value.h"
#include "tools/filter/filter.h"

/* A field, with its members and elements, against a single node. */
struct comparison {
	const struct filter_node *field;
	const struct filter_node *field_end;
	struct filter_node *other;
	bool field_is_left;
	enum lttctf_filter_op op;
};

/* Returns false unless the node is such a comparison, with a field on that side. */
bool comparison_split(struct filter_node *node, bool field_is_left, struct comparison *comparison);

/* The same, for a field on either side against a number or a string. */
bool comparison_with_literal(struct filter_node *node, struct comparison *comparison);

/* For one with a literal: why no value of this type makes it true, or NULL if one does. */
const char *comparison_problem(const struct comparison *comparison, const struct ctf_type *type);

/* The type in `scope` of the field at `node`, with the members and elements that follow; or NULL.
 */
const struct ctf_type *filter_field_type(const struct filter_node *node,
					 const struct filter_node *end,
					 const struct ctf_type *scope);

/* For a node that is a number or a string. */
static inline void filter_set_literal(struct lttctf_operand *operand,
				      const struct filter_node *node)
{
	if (node->op == LTTCTF_OP_INTEGER)
		lttctf_set_integer(operand, node->is_negative ? -(__int128_t)node->magnitude :
								node->magnitude);
	else if (node->op == LTTCTF_OP_REAL)
		lttctf_set_real(operand, node->real);
	else
		lttctf_set_text(operand, LTTCTF_GLOB, node->text, strlen(node->text));
}

#endif
