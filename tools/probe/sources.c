/* The list of sources. */
#include "tools/probe/activity.h"
#include "tools/probe/resident.h"
#include "tools/probe/state.h"
#include "tools/probe/syscalls.h"
#include "tools/probe/uprobes.h"

const struct source *const sources[] = {
	&activity_source,
	&state_source,
	&resident_source,
	&syscalls_source,
#if WITH_ZYDIS
	&uprobes_source,
#endif
	NULL,
};
