#include "tools/analysis/reports/kinds.h"

#define ADDRESS_OF(kind) &kind,
const struct report_kind *const report_kinds[] = { REPORT_KINDS(ADDRESS_OF) NULL };

const struct report_kind *report_kind_named(const char *name)
{
	const struct report_kind *const *kind = report_kinds;

	while (*kind && strcasecmp((*kind)->name, name) != 0)
		kind++;
	return *kind;
}
