/* Does just enough to prove, in a trace, that it was traced. */
#include "tests/bench/programs/marked-pair.h"

int main(void)
{
	allocate_and_free();
	return 0;
}
