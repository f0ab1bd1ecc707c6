#include "tools/analysis/exports/formats.h"

/* Each is defined in a file of this folder. */
#define EXPORT_FORMATS(X)  \
	X(html_format)     \
	X(perfetto_format) \
	X(otlp_format)     \
	X(pprof_format)    \
	X(folded_format)   \
	X(jsonl_format)    \
	X(csv_format)

#define DECLARE(format) extern const struct export_format format;
#define ADDRESS_OF(format) &format,

EXPORT_FORMATS(DECLARE)
const struct export_format *const export_formats[] = { EXPORT_FORMATS(ADDRESS_OF) NULL };
