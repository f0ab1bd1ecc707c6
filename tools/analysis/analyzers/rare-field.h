/* Fields that are read so seldom that their indexes are not worth keeping for each class. */
#ifndef LTTCTF_ANALYSIS_ANALYZERS_RARE_FIELD_H
#define LTTCTF_ANALYSIS_ANALYZERS_RARE_FIELD_H

#include "tools/analysis/pass/event.h"

/* As event_value(). */
static inline const struct ctf_value *rare_value(const struct event *event, const char *name)
{
	const struct ctf_value *value = ctf_value_member(&event->item->fields, name);

	return value || !event->span ? value : ctf_value_member(&event->span->fields, name);
}

static inline int64_t rare_number(const struct event *event, const char *name, int64_t if_absent)
{
	const struct ctf_value *value = rare_value(event, name);

	return value && value->type->kind == CTF_INTEGER ? (int64_t)value->bits : if_absent;
}

/* NULL if there is none. */
static inline const char *rare_text(const struct event *event, const char *name)
{
	const struct ctf_value *value = rare_value(event, name);

	return value && value->type->kind == CTF_STRING ? value->bytes : NULL;
}

#endif
