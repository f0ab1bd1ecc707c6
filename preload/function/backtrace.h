/* Keeps the return stubs out of what backtrace() tells the program. */
#ifndef LTTCTF_PRELOAD_FUNCTION_BACKTRACE_H
#define LTTCTF_PRELOAD_FUNCTION_BACKTRACE_H

#include "preload/patch/module.h"

/* Call it before the module runs. */
void backtrace_redirect(const struct patch_module *module);

#endif
