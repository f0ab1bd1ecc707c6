/* The list of export formats. */
#ifndef LTTCTF_ANALYSIS_EXPORTS_FORMATS_H
#define LTTCTF_ANALYSIS_EXPORTS_FORMATS_H

#include "tools/analysis/exports/export.h"

/* NULL follows the last. */
extern const struct export_format *const export_formats[];

#endif
