/* The parts of report why. */
#ifndef LTTCTF_ANALYSIS_REPORTS_WHY_H
#define LTTCTF_ANALYSIS_REPORTS_WHY_H

#include "tools/analysis/analyzers/slowest.h"
#include "tools/analysis/reports/thread-text.h"

enum reason_kind {
	REASON_OTHER,
	REASON_CPU,
	REASON_RUNNABLE,
	REASON_LOCK,
	REASON_FILE,
	REASON_NET,
	REASON_SLEEP,
	REASON_CHILD,
	REASON_QUEUE,
	REASON_STAGE,
	REASON_KINDS
};

/* They add up to `ns` exactly, and the largest is first. */
struct reasons {
	struct reason *items;
	size_t count;
	uint64_t ns;
};

/* A cause as the report gives it. */
struct reason {
	enum reason_kind kind;
	uint64_t ns;
	const char *name;
	const char *phrase; /* it can follow "spent 5 ms" */
	const char *before_stack;
	const struct stack *stack;
	const struct activity *activity; /* NULL for processor time and for what is left over */
	const struct history *holder; /* whom it waited for longest, or NULL */
	size_t holders;
	const char *relation; /* such as "held by"; NULL if the phrase names the holder */
	struct reasons of_holder;
	bool has_others; /* its name is that of the largest of several */
};

/* One tree of causes, while it is put in words. */
struct wording {
	struct report *report;
	const struct histories *histories;
	const struct cause_tree *tree;
	uint32_t *first_part; /* by index; 0 if there is none */
	uint32_t *next_part;
};

#define FOR_EACH_PART(part, wording, index) \
	for (uint32_t part = (wording)->first_part[index]; part; part = (wording)->next_part[part])

/* Where several threads are added up, a wait for a child is neither, since the child counts. */
enum cause_choice { ALL_CAUSES, WORK_CAUSES, IDLE_CAUSES };

/* From why-reasons.c. */
struct reasons reasons_of_tree(struct report *report, const struct histories *histories,
			       const struct cause_tree *tree, enum cause_choice choice);
struct reason *reasons_add(struct report *report, struct reasons *reasons, struct reason reason);

/* From why-cpu.c. Adds reasons for the samples of this cause, and returns what they leave of `ns`.
 */
uint64_t reasons_add_samples(const struct wording *wording, struct reasons *reasons, uint32_t index,
			     uint64_t ns);

/* From why-program.c. */
struct program {
	const struct history *root; /* NULL if the trace has no thread */
	bool is_sum; /* of all threads' work, and not the main thread's critical path */
	bool mostly_waits; /* the main thread sleeps or is idle */
	bool only_waits; /* and no other has work */
	bool is_still; /* no thread had work, and the first has not ended */
	unsigned int doubts;
	uint64_t elapsed_ns;
	size_t threads;
	size_t processes;
	struct reasons reasons;
	struct reasons idle;
};

struct program program_explain(struct slowest *slowest, struct report *report);

/* From why-text.c. Each adds a paragraph. */
void why_write_subject(struct report *report, const struct subject *subject,
		       const struct reasons *reasons);
void why_write_program(struct report *report, const struct program *program);

#endif
