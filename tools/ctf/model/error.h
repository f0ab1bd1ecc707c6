/* Ends the parsing or the planning of metadata at the first error, whatever its syntax. */
#ifndef LTTCTF_CTF_MODEL_ERROR_H
#define LTTCTF_CTF_MODEL_ERROR_H

#include <setjmp.h>

struct ctf_error {
	jmp_buf handler; /* where ctf_fail() goes */
	char *message; /* the handler frees it */
	unsigned int line;
};

_Noreturn void ctf_fail(struct ctf_error *error, unsigned int line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#endif
