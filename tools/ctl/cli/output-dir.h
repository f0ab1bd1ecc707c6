/* The directory that a trace goes to. Nothing that is there already is ever overwritten. */
#ifndef LTTCTF_CTL_CLI_OUTPUT_DIR_H
#define LTTCTF_CTL_CLI_OUTPUT_DIR_H

#include <stdbool.h>
#include <stddef.h>

struct output_dir {
	char *path;
	size_t first_created_length; /* of the shortest prefix of the path that we made, or 0 */
};

/* Makes `chosen` or checks that it is empty. For NULL, the program and the time give a name. */
bool output_dir_prepare(struct output_dir *output, const char *chosen, const char *program);

/* The same, for a directory that may hold earlier traces. */
bool output_dir_prepare_shared(struct output_dir *output, const char *chosen, const char *program);

/* Returns the first of wanted, wanted.2, wanted.3 and so on that holds nothing, to be freed. */
char *output_dir_first_free(const char *wanted);

/* Removes the directories that were made, if they are still empty. */
void output_dir_undo(const struct output_dir *output);

/* Removes all that is in a directory, and follows no link inside it. */
void remove_directory_contents(const char *path);

#endif
