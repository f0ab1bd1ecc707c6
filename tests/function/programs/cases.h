/* A program is a list of cases, of which its argument chooses one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The compiler neither inlines it nor draws conclusions from its body. */
#define KEPT __attribute__((noipa)) /* NOLINT(*-unknown-attributes): gcc builds this */

#define CASE(name)                         \
	if (strcmp(argv[1], #name) == 0) { \
		case_##name();             \
		return 0;                  \
	}
