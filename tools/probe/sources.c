/* The list of sources. */
#include "tools/probe/activity.h"
#include "tools/probe/state.h"

const struct source *const sources[] = {
	&activity_source,
	&state_source,
	NULL,
};
