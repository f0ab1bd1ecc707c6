/* For -finstrument-functions. Prints the addresses that the trace must show. */
#include <stdio.h>

static void inner(void)
{
}

int main(void)
{
	inner();
	printf("%p %p\n", (void *)main, (void *)inner);
	return 0;
}
