/*
 * In a build for glibc 2.28 to 2.34, every file starts with this one. It provides what the code
 * uses of glibc 2.35 and of newer kernel headers, under the usual names. Such a build also runs on
 * every later glibc.
 */
#ifndef LTTCTF_COMPAT_COMPAT_H
#define LTTCTF_COMPAT_COMPAT_H

#if !defined(__ASSEMBLER__) && !defined(__cplusplus)

#include "compat/constants.h"

#ifdef LTTCTF_BUILDING_RUNTIME
#include "compat/loader.h"
#else
#include "compat/functions.h"
#endif

#endif

#endif
