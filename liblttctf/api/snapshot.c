/* Lets a program ask its flight recorders for a snapshot. */
#include <lttctf/lttctf.h>

#include "liblttctf/process/primary-runtime.h"
#include "liblttctf/process/process.h"
#include "liblttctf/shared/doorbell.h"
#include "liblttctf/shared/site-state.h"

int lttctf_snapshot(void)
{
	const struct lttctf_primary_runtime *primary = lttctf_other_primary();
	struct lttctf_session_settings settings;
	struct lttctf_control *control;
	uint32_t tracking;
	uint32_t asked = 0;

	if (primary)
		return primary->snapshot();
	control = lttctf_process_start() ? lttctf_process.control : NULL;
	if (!control)
		return 0;
	tracking = lttctf_rules_tracking(control, lttctf_process_get_id());
	for (unsigned int session = 0; session < LTTCTF_MAX_SESSIONS; session++) {
		lttctf_rules_get_session(control, session, &settings);
		if (settings.id && settings.is_flight)
			asked |= tracking & 1U << session;
	}
	lttctf_doorbell_request_snapshot(&control->doorbell, asked, lttctf_process_get_id().pid, 0);
	return __builtin_popcount(asked);
}
