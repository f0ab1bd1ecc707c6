/* Misuses that a fortified build must abort. */
#include <poll.h>
#include <sys/socket.h>

#include "common.h"

static volatile size_t too_much = 64;
static volatile int creating = O_CREAT;
static char small[8];

int main(int argc, char **argv)
{
	struct pollfd one[1] = { { -1, 0, 0 } };

	switch (argc > 1 ? atoi(argv[1]) : 0) {
	case 1:
		return read(-1, small, too_much) < 0;
	case 2:
		return pread(-1, small, too_much, 0) < 0;
	case 3:
		return recv(-1, small, too_much, 0) < 0;
	case 4:
		return recvfrom(-1, small, too_much, 0, NULL, NULL) < 0;
	case 5:
		return readlink("/", small, too_much) < 0;
	case 6:
		return readlinkat(-1, "/", small, too_much) < 0;
	case 7:
		return !getcwd(small, too_much);
	case 8:
		return !realpath("/", small);
	case 9:
		return poll(one, too_much, 0);
	case 10:
		return ppoll(one, too_much, &(struct timespec){ 0 }, NULL);
	case 11:
		return open("/", creating);
	default:
		return openat(-1, "/", creating);
	}
}
