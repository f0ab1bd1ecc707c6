/* Runs a program that may not make memory executable. Exits with 77 if the kernel cannot. */
#include <sys/prctl.h>
#include <unistd.h>

/* PR_SET_MDWE and PR_MDWE_REFUSE_EXEC_GAIN, from Linux 6.3. */
#define SET_MDWE 65
#define REFUSE_EXEC_GAIN 1

int main(int argc, char **argv)
{
	if (argc < 2 || prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0L, 0L, 0L) < 0)
		return 77;
	return execvp(argv[1], argv + 1);
}
