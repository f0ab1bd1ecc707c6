/* Gives a symbol the name that --function knows it by, as the shim does. */
#ifndef LTTCTF_REMOTE_FUNCTION_NAME_H
#define LTTCTF_REMOTE_FUNCTION_NAME_H

#include "liblttctf/shared/function-pattern.h"

void function_name_of(char name[LTTCTF_FUNCTION_NAME_SIZE], const char *symbol);

#endif
