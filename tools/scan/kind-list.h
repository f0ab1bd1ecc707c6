/* Writes what a scan found as the text of facts. doc/reference/format.md has the syntax. */
#ifndef LTTCTF_SCAN_KIND_LIST_H
#define LTTCTF_SCAN_KIND_LIST_H

#include "tools/common/pairs.h"
#include "tools/scan/heap.h"

/* Adds at least one pair `heap`. The heap must have been marked. */
void kind_list_add(const struct heap *heap, struct memory *memory, struct pairs *result);

#endif
