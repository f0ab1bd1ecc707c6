/* A list of pairs in a file of the runtime directory, encoded as in a message. */
#ifndef LTTCTF_PROTOCOL_PAIRS_FILE_H
#define LTTCTF_PROTOCOL_PAIRS_FILE_H

#include "tools/common/pairs.h"

/* Replaces the file whole or not at all. Returns 0 or a negative errno value. */
int pairs_file_store(int rundir, const char *name, const struct pairs *pairs);
/* The list is empty if the file is missing or damaged. */
struct pairs pairs_file_load(int rundir, const char *name);

#endif
