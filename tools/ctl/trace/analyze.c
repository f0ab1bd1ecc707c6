#include "tools/ctl/trace/analyze.h"

#include "tools/common/progress.h"

void analyze(struct analysis *analysis, struct trace_input *input, struct caveats *caveats,
	     const int *error)
{
	struct progress progress = progress_start("reading", input->set.stream_bytes);
	const struct ctf_item *item;

	analysis->selection = &input->selection;
	analysis_start(analysis, &input->set, input->range);
	while (!*error && (item = analysis_next(analysis))) {
		if (item->kind != CTF_ITEM_EVENT)
			trace_input_note_problem(input, item);
		if (progress_is_due(&progress))
			progress_show(&progress, ctf_merge_progress(&analysis->merge));
	}
	progress_clear(&progress);
	caveats->loss = input->loss;
	caveats->faults = input->fault_count;
}
