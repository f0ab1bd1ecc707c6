/*
 * Copies descriptors into the buffer file and numbers them, so that the file alone is enough to
 * read its rings. Equal descriptors get one id, however often their module is loaded. Callers hold
 * the process lock.
 */
#ifndef LTTCTF_BUFFER_DESCRIPTOR_TABLE_H
#define LTTCTF_BUFFER_DESCRIPTOR_TABLE_H

#include <lttctf/abi.h>

#include "liblttctf/buffer/buffer-file.h"

/* Adds the site's descriptor and fills in its runtime_data, unless that is done. May fail. */
bool lttctf_site_register(struct lttctf_site *site, const struct lttctf_file *file);

/* Gives a child's new file the descriptors of the inherited one, under the same ids. */
bool lttctf_descriptor_table_copy(const struct lttctf_file *from, const struct lttctf_file *to);

/* For a file that is about to be closed: keeps its descriptors in memory, for the next copy. */
bool lttctf_descriptor_table_keep(const struct lttctf_file *file);

#endif
