/* The reasons why frames lack names or lines, which every command that shows frames passes on. */
#ifndef LTTCTF_SYMBOLS_PROBLEMS_H
#define LTTCTF_SYMBOLS_PROBLEMS_H

#include "tools/symbols/types.h"

/* Keeps the message for symbols_next_problem(), unless an equal one is there. */
void note_problem(struct symbols *symbols, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
