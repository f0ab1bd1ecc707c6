/* A report as tables, from which its text, its JSON, the HTML page and profiles are all made. */
#ifndef LTTCTF_ANALYSIS_TABLES_REPORT_H
#define LTTCTF_ANALYSIS_TABLES_REPORT_H

#include <float.h>

#include "tools/analysis/pass/analysis.h"
#include "tools/analysis/tables/choices.h"

enum cell_type {
	/* These hold a number. */
	CELL_COUNT,
	CELL_BYTES,
	CELL_DURATION,
	CELL_REAL, /* made by real_cell() */
	/* The same four as a change, which is shown with its sign. */
	CELL_SIGNED_COUNT,
	CELL_SIGNED_BYTES,
	CELL_SIGNED_DURATION,
	CELL_SIGNED_REAL,
	CELL_TIME,
	CELL_FLAG,
	CELL_DEPTH, /* in a tree whose rows are in order; it indents the last column */
	/* These hold a pointer, which may be NULL. */
	CELL_TEXT,
	CELL_STACK,
	CELL_PROCESS,
	CELL_THREAD,
	CELL_PREFORMATTED,
	CELL_JSON, /* in a column that only JSON has */
};

/* What has one form for people and another in JSON. */
struct preformatted {
	const char *text;
	const char *json;
	const void *value; /* what it was made of, if that can be added up; or NULL */
};

/* A value that is made only if it is wanted, since naming its frames takes time. */
struct json_writer {
	void (*add)(struct buffer *out, const void *value);
	const void *value;
};

/* A figure that the trace cannot tell. It is "-" in text and null in JSON. */
#define UNKNOWN_FIGURE (UINT64_C(1) << 63)

union cell {
	uint64_t number;
	int64_t change;
	double real;
	const char *text;
	const struct stack *stack;
	const struct process *process;
	const struct thread *thread;
	const struct preformatted *preformatted;
	const struct json_writer *writer;
};

/* The keys together say what a row is about. A table that has none lists single happenings. */
enum column_role {
	/* A count, a size or a duration is a figure that can be summed. Any other is a detail. */
	COLUMN_PLAIN,
	COLUMN_KEY,
	/* A text that may hold a pid, an address, a port or a temporary name; or a stack in which
	 * only the functions matter. */
	COLUMN_LOOSE_KEY,
	/* These are figures that cannot be summed. */
	COLUMN_MINIMUM,
	COLUMN_MAXIMUM,
	COLUMN_AVERAGE, /* or a percentile */
	COLUMN_DETAIL, /* a number that measures nothing, or a key that this trace cannot tell */
};

struct column {
	const char *key;
	const char *title; /* NULL if only JSON has it */
	enum cell_type type;
	enum column_role role;
	bool is_text_only;
};

static inline bool column_is_key(const struct column *column)
{
	return column->role == COLUMN_KEY || column->role == COLUMN_LOOSE_KEY;
}

static inline bool column_is_figure(const struct column *column)
{
	return column->type < CELL_TIME && !column_is_key(column) && column->role != COLUMN_DETAIL;
}

static inline bool cell_is_signed(enum cell_type type)
{
	return type >= CELL_SIGNED_COUNT && type <= CELL_SIGNED_REAL;
}

static inline bool cell_is_real(enum cell_type type)
{
	return type == CELL_REAL || type == CELL_SIGNED_REAL;
}

static inline enum cell_type signed_type(enum cell_type type)
{
	return cell_is_signed(type) ? type : type + CELL_SIGNED_COUNT;
}

/* -0 has the bits of UNKNOWN_FIGURE. */
/* A sum may have overflowed, and JSON has no infinity. */
static inline union cell real_cell(double real)
{
	real = real > DBL_MAX ? DBL_MAX : real < -DBL_MAX ? -DBL_MAX : real;
	return (union cell){ .real = real == 0 ? 0 : real };
}

/* The figure must be known. */
static inline double figure_value(enum cell_type type, uint64_t figure)
{
	union cell cell = { figure };

	return cell_is_real(type)   ? cell.real :
	       cell_is_signed(type) ? (double)cell.change :
				      (double)figure;
}

/* It has the signed type. */
union cell figure_change(enum cell_type type, uint64_t now, uint64_t before);

/* A tree gets this many times as many rows as other tables. */
#define TREE_ROWS_PER_TOP 3

struct table {
	struct table *next;
	const char *key;
	const char *title; /* NULL if it needs none */
	const struct column *columns;
	size_t width;
	union cell **rows;
	size_t count;
	size_t shown; /* the first rows */
	size_t unchanged; /* of the others, those that are as in the baseline */
	size_t unlisted; /* rows that were not even kept */
	/* If it is set, changed rows of a lower rank come first, however small their change. */
	int (*rank_of)(const union cell *row);
	bool is_json_only; /* alone */
	bool is_unknown; /* it is empty because the trace cannot tell, so it is not compared */
	bool is_for_comparison; /* it is JSON only, unless there is a baseline */
	bool is_text_only;
	bool is_one_object; /* in JSON, for its one row */
	/* Its rows are sentences, of a time, a share, a text and a stack. JSON leaves it out. */
	bool is_prose;
	struct table_subject {
		const struct thread *thread; /* NULL unless it is about one stretch of time */
		const char *span; /* or NULL */
		int64_t begin;
		int64_t end;
	} subject;
};

struct total {
	const char *key;
	uint64_t number;
	enum cell_type type;
	const char *remark; /* why it is unknown, or else what it is of; may be NULL */
	uint64_t before; /* in the baseline */
	bool may_be_more; /* for the reason in its remark */
	uint64_t margin; /* by how much at most, or 0 if there is no bound */
};

/* Starts with its first two members. */
struct report {
	struct analysis *analysis;
	const char *kind;
	const char *headline;
	const char **notes;
	size_t note_count;
	struct total *totals;
	size_t total_count;
	struct table *tables;
	struct shortfall shortfall;
	const struct report *baseline; /* set by report_compare() */
	bool has_no_data; /* so that its totals say nothing, and its headline says why */
	bool is_estimate; /* from samples, so that a total of 0 proves nothing */
	bool is_attached; /* some process ran before it was traced */
	struct arena arena;
};

/* What is wrong with all the reports of one analysis. */
struct caveats {
	struct ctf_loss loss;
	uint64_t faults;
	const char *report; /* the kind that an export is made from, if there is just one */
	struct caveats *baseline; /* whose warnings are added to these; or NULL */
	const struct analysis *baseline_analysis;
	bool is_partial; /* set with the warnings */
	const char **warnings;
	size_t count;
	struct arena arena;
};

struct report_kind {
	const char *name;
	const struct analyzer *analyzer;
	void (*write)(void *state, struct report *report);
	const char *patterns; /* what it needs recorded; NULL for everything */
	size_t top; /* how many rows of each table fit a screen */
	size_t frames; /* how many of a stack fit its text; 0 if it needs no stacks */
	bool takes_any_events; /* so that -e may replace those patterns */
	const char *if_attached; /* what it misses of a process that ran before it was traced */
};

/* The analysis must have run with the kind's analyzer. */
struct report report_make(const struct report_kind *kind, struct analysis *analysis);
void report_free(struct report *report);

/* Text that lasts as long as the report. */
const char *report_format(struct report *report, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
const char *report_duration(struct report *report, uint64_t ns);
const char *report_figure(struct report *report, enum cell_type type, uint64_t number);
/* 1 block, 1,024 blocks */
const char *report_count(struct report *report, uint64_t count, const char *one, const char *many);

void report_note(struct report *report, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* A note that the trace may lack events which the report needs, unless it is known to have them. */
void report_note_if_unsure(struct report *report, const char *text);

/*
 * A report has the same totals whatever the trace holds, even if that is nothing. The key of a
 * duration ends in "_ns", and that of a size in "bytes". The result lasts until the next total.
 */
struct total *report_total(struct report *report, const char *key, uint64_t number);
void report_signed_total(struct report *report, const char *key, int64_t number);
/* `why` is a clause, such as "the trace has no spans". */
void report_unknown_total(struct report *report, const char *key, const char *why);
/* Ignores case. Returns NULL if there is none. */
const struct total *report_find_total(const struct report *report, const char *key);
/* For a report that saw none of its libc calls: that is an answer only if it would have seen any.
 */
void report_saw_no_calls(struct report *report);

/* The columns end with { 0 }. */
struct table *report_table(struct report *report, const char *key, const char *title,
			   const struct column *columns);
void table_add(struct report *report, struct table *table, const union cell *row);
#define TABLE_ADD(report, table, ...) table_add(report, table, (const union cell[]){ __VA_ARGS__ })

/* Puts the greatest or earliest first, by the first column and then by any other numbers, and shows
 * the top. */
void table_sort(struct report *report, struct table *table);

/* Shows the rows of a tree that weigh most by this column, with their ancestors. */
void table_prune(struct report *report, struct table *table, const char *key, size_t max);

/* These return NULL or -1 if there is none. */
const struct table *report_find_table(const struct report *report, const char *key);
int table_find_column(const struct table *table, const char *key);
int table_first_figure(const struct table *table);

bool table_shows_column(const struct table *table, size_t column);

#define NOTICE_OF_NO_SAMPLES " cannot be sampled"

/* Whether what the notice says can change the answer of this kind of report. */
bool notice_bears_on(const char *notice, bool is_from_outside, const char *kind);

/* Call either after the reports have been put in words, since that is when binaries are opened. */
void caveats_gather(struct caveats *caveats, const struct analysis *analysis);
void caveats_gather_for(struct caveats *caveats, const struct report *report);

/* Safe for a terminal. `frames` limits a stack. */
void cell_add_text(struct buffer *out, const struct analysis *analysis, enum cell_type type,
		   union cell cell, size_t frames);

void cell_add_json(struct buffer *out, const char *key, enum cell_type type, union cell cell);

/* These two gather the caveats. Stacks are wrapped at `width`. */
void report_add_text(struct buffer *out, const struct report *report, struct caveats *caveats,
		     size_t frames, size_t width);
void report_add_json(struct buffer *out, const struct report *report, struct caveats *caveats);

#endif
