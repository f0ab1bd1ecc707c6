/*
 * A linker that drops a function keeps its source lines, and starts their addresses at or near 0.
 * libdw sorts all the lines of a unit by address, which mixes those with the lines of live code.
 */
#ifndef LTTCTF_SYMBOLS_DROPPED_LINES_H
#define LTTCTF_SYMBOLS_DROPPED_LINES_H

#include "tools/symbols/elf-file.h"

/*
 * In memory, moves the dropped lines of the program at this offset in .debug_line far above any
 * code. Call it before libdw reads that program.
 */
void dropped_lines_move(Elf *elf, uint64_t offset);

#endif
