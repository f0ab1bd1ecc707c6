/* Passes values of every kind, and prints what comes back. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "sample.h"

static void do_nothing(void)
{
}

int main(void)
{
	static char long_text[200000];
	char buffer[8];
	int old_errno;

	errno = EDOM;
	old_errno = swap_errno(EXDEV);
	printf("%d %d\n", old_errno, errno);
	printf("%d\n", narrow(-128, 255, -32768, 65535, true, GREEN));
	printf("%" PRIu64 "\n", wide(LLONG_MIN, ULONG_MAX, -1, UINT32_MAX));
	printf("%g\n", halve(-2.5F));
	printf("%g\n", spill(1, 2.5, 3, 4.5, 5, 6.5, 7, 8.5, 9, 10.5, 11, 12.5, -13, 14.5, 15, 16.5,
			     17.25F, "A"));
	printf("%s %p %p\n", echo("caf\xc3\xa9"), echo(NULL), echo((const char *)8));
	memset(long_text, 'x', sizeof(long_text) - 1);
	printf("%zu\n", strlen(echo(long_text)));
	puts(fill(buffer));
	call_back(do_nothing);
	return 0;
}
