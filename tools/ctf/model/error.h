/* Ends the parsing or the planning of metadata at the first error, whatever its syntax. */
#ifndef LTTCTF_CTF_MODEL_ERROR_H
#define LTTCTF_CTF_MODEL_ERROR_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

/* What a parser tells its caller. */
struct ctf_parse_error {
	char *message; /* the caller frees it */
	unsigned int line;
	bool is_truncated; /* the text ends too soon, rather than being wrong */
	size_t valid_length; /* of the complete declarations before the error */
};

struct ctf_error {
	jmp_buf handler; /* where ctf_fail() goes */
	char *message; /* the handler frees it */
	unsigned int line;
};

_Noreturn void ctf_fail(struct ctf_error *error, unsigned int line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

unsigned int ctf_count_lines(const char *text, size_t length);

/* Replaces the error with one about this null character in the text. */
void ctf_blame_null(struct ctf_parse_error *error, const char *text, const char *null,
		    size_t length);

#endif
