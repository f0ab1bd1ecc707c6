/* Prints metadata as TSDL text (section 7), block by block. */
#ifndef LTTCTF_CTF_TSDL_PRINT_H
#define LTTCTF_CTF_TSDL_PRINT_H

#include "tools/ctf/model/printer.h"

extern const struct ctf_printer tsdl_printer;

/* In quotes, and valid as JSON too. */
void tsdl_print_string(FILE *out, const char *text);

#endif
