#include "tools/ctl/trace/analyze.h"

#include "tools/common/progress.h"

void analyze(struct analysis *analysis, struct reading *reading, struct caveats *caveats,
	     const int *error)
{
	struct progress progress = progress_start("reading", reading->set.stream_bytes);
	const struct ctf_item *item;

	analysis->selection = &reading->selection;
	analysis_start(analysis, &reading->set, reading->range);
	while (!*error && (item = analysis_next(analysis))) {
		if (item->kind != CTF_ITEM_EVENT)
			reading_note(reading, item);
		if (progress_is_due(&progress))
			progress_show(&progress, ctf_merge_progress(&analysis->merge));
	}
	progress_clear(&progress);
	caveats->loss = reading->loss;
	caveats->faults = reading->fault_count;
}
