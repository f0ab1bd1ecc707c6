/* Copies of the binaries that ran, inside a trace, so that its frames keep their names. */
#ifndef LTTCTF_SYMBOLS_KEPT_BINARIES_H
#define LTTCTF_SYMBOLS_KEPT_BINARIES_H

#include "tools/symbols/symbols.h"

/* Copies each module that can still be found. Returns NULL, or a message to free. */
char *symbols_keep_binaries(struct symbols *symbols);

#endif
