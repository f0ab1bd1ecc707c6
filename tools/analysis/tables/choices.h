/* Which events the sessions of a trace chose, and what a report must say if it needed others. */
#ifndef LTTCTF_ANALYSIS_TABLES_CHOICES_H
#define LTTCTF_ANALYSIS_TABLES_CHOICES_H

#include "tools/ctf/read/facts.h"
#include "tools/filter/selection.h"

/* Starts as { 0 }. Each list holds texts as the keys of a dictionary. */
struct shortfall {
	bool is_known; /* every trace says which events were chosen */
	bool has_none; /* of the events that are needed */
	struct dictionary unchosen; /* the names of those that were never chosen */
	struct dictionary reasons; /* why the trace holds only a part of what happened */
};

/* `report` is the name of a kind. With NULL, or a kind that takes any event, all are needed. */
void shortfall_find(struct shortfall *shortfall, const struct ctf_trace_set *set,
		    const struct ctf_facts *facts, const char *report);
void shortfall_free(struct shortfall *shortfall);

/* What to record for this kind of report, as in "@net,@files"; NULL if it takes any event. */
const char *choices_advice(const char *report);

/* Whether these patterns take no event that this kind of report is known to need. */
bool choices_leave_out_needs(const struct selection *selection, const char *report);

/* The settings of a period as the options that would choose them. The caller frees the text. */
char *choices_describe(const struct pairs *settings);

/* a, b, c and 4 more. The caller frees the text. */
char *choices_list_names(const struct dictionary *names);

#endif
