/* The list of sources. */
#include "tools/probe/activity.h"

const struct source *const sources[] = {
	&activity_source,
	NULL,
};
