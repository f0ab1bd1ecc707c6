/* Finds the real name that a misspelled one most likely stands for. */
#ifndef LTTCTF_COMMON_NEAREST_H
#define LTTCTF_COMMON_NEAREST_H

/* Starts as { 0 }. */
struct nearest {
	char *name; /* NULL while none has come near enough */
	unsigned int distance;
};

/* `typed` may be a glob, whose stars stand for anything at no cost. */
void nearest_consider(struct nearest *nearest, const char *typed, const char *real);

/* Extends `problem`, which it frees, with the suggestion, or else with any advice. */
char *nearest_message(const struct nearest *nearest, char *problem, const char *advice);

void nearest_free(struct nearest *nearest);

#endif
