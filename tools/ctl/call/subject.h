/* The modules of what is to be traced, as far as they are known before the recording starts. */
#ifndef LTTCTF_CTL_CALL_SUBJECT_H
#define LTTCTF_CTL_CALL_SUBJECT_H

#include "tools/symbols/types.h"

/* Starts as { 0 }, and must not move. Its modules are in the order that the loader searches. */
struct subject {
	struct symbols symbols;
	struct module **modules;
	size_t count;
	size_t capacity;
};

/* Adds the program and the libraries that it is linked with. None of their code runs. */
void subject_add_program(struct subject *subject, const char *path);
void subject_add_process(struct subject *subject, int32_t pid);

void subject_free(struct subject *subject);

#endif
