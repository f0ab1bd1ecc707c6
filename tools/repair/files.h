/* Changes a trace's files so that a crash meanwhile loses nothing. No link is followed. */
#ifndef LTTCTF_REPAIR_FILES_H
#define LTTCTF_REPAIR_FILES_H

#include "tools/common/buffer.h"

/* Hidden, since readers treat any other entry of a trace's directory as a stream. */
#define REMOVED_FOLDER ".removed"

/* From `start`, `head` overwrites the file and `kept` more bytes stay. The rest to `end` goes. */
struct edit {
	uint64_t start;
	uint64_t end;
	struct buffer head;
	uint64_t kept;
};

static inline uint64_t edit_shortens_by(const struct edit *edit)
{
	return edit->end - edit->start - edit->head.size - edit->kept;
}

/*
 * These return 0 or a negative errno value. `name` is in the trace's directory. What is at an
 * offset goes to REMOVED_FOLDER/NAME.at-OFFSET, which is never overwritten.
 */
int files_set_aside(int directory, const char *name);

/* LTTng's index of a stream, if it has one. Once stale, it makes other readers drop events. */
int files_set_index_aside(int directory, const char *stream_name);

/* The edits are in order and do not overlap. */
int files_edit(int directory, const char *name, const struct edit *edits, size_t count);

#endif
