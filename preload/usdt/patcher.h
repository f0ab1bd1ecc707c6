/* Puts a jump on each USDT probe that some session wants when its module is loaded. */
#ifndef LTTCTF_PRELOAD_USDT_PATCHER_H
#define LTTCTF_PRELOAD_USDT_PATCHER_H

#include "preload/patch/patcher.h"

extern const struct patcher usdt_patcher;

#endif
