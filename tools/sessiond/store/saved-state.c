#include "tools/sessiond/store/saved-state.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/protocol/pairs-file.h"
#include "tools/protocol/protocol.h"

/* Raise the low part when a member changes its meaning but the size stays. */
#define LEDGER_FORMAT ((uint64_t)sizeof(struct ledger) << 32 | 1)

struct ledger *ledger_open(int rundir)
{
	int fd = openat(rundir, LEDGER_NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
			S_IRUSR | S_IWUSR);
	struct ledger *ledger = MAP_FAILED;

	if (fd < 0)
		return NULL;
	errno = posix_fallocate(fd, 0, sizeof(*ledger));
	if (!errno)
		ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (ledger == MAP_FAILED)
		return NULL;
	if (ledger->format != LEDGER_FORMAT)
		*ledger = (struct ledger){ .format = LEDGER_FORMAT };
	if (undo_roll_back(&ledger->undo, rundir))
		ledger->sessions[ledger->undo.session_index].totals = ledger->undo.totals;
	undo_end(&ledger->undo);
	return ledger;
}

void ledger_close(struct ledger *ledger)
{
	munmap(ledger, sizeof(*ledger));
}

struct file_name {
	char text[sizeof(DEFINITION_PREFIX) + 1];
};

static struct file_name name_of(unsigned int index)
{
	struct file_name name = { DEFINITION_PREFIX };

	name.text[strlen(DEFINITION_PREFIX)] = (char)('0' + index);
	return name;
}

int ledger_store_settings(int rundir, unsigned int index, const struct pairs *settings)
{
	return pairs_file_store(rundir, name_of(index).text, settings);
}

struct pairs ledger_load_settings(int rundir, unsigned int index)
{
	return pairs_file_load(rundir, name_of(index).text);
}

void ledger_forget(struct ledger *ledger, int rundir, unsigned int index)
{
	ledger->sessions[index].id = 0;
	unlinkat(rundir, name_of(index).text, 0);
}
