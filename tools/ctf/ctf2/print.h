/* Prints metadata as the JSON fragments of CTF 2 (section 5), one on each line. */
#ifndef LTTCTF_CTF_CTF2_PRINT_H
#define LTTCTF_CTF_CTF2_PRINT_H

#include "tools/ctf/tsdl/print.h"

/* A length or a tag needs a field location, unless it is in the same structure. */
extern const struct ctf_printer ctf2_printer;

static inline const struct ctf_printer *ctf_printer_for(bool is_ctf2)
{
	return is_ctf2 ? &ctf2_printer : &tsdl_printer;
}

#endif
