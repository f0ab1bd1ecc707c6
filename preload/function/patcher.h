/* Puts hooks in the functions that --function chooses. */
#ifndef LTTCTF_PRELOAD_FUNCTION_PATCHER_H
#define LTTCTF_PRELOAD_FUNCTION_PATCHER_H

#include "preload/patch/patcher.h"

extern const struct patcher function_patcher;

#endif
