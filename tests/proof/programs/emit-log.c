#include "emit-log.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <lttctf/tracepoint.h>

struct emit_log *emit_log;
static char letters[LONGEST_TEXT + 1];
static pid_t host_pid;

void emit_log_open(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT, 0600);

	if (fd < 0 || ftruncate(fd, sizeof(*emit_log)) < 0)
		err(EXIT_FAILURE, "%s", path);
	emit_log = mmap(NULL, sizeof(*emit_log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (emit_log == MAP_FAILED)
		err(EXIT_FAILURE, "%s", path);
	close(fd);
	memset(letters, 'x', LONGEST_TEXT);
}

void emit_log_note_sharing_child(void)
{
	host_pid = getppid();
}

static struct series *start_series(uint32_t phase)
{
	uint32_t index = emit_log->series_count++;
	struct series *series = &emit_log->series[index];

	if (index >= MOST_SERIES)
		abort();
	series->pid = getpid();
	series->host_pid = host_pid ?: series->pid;
	series->phase = phase;
	return series;
}

static struct series *current(struct series **series)
{
	uint32_t phase = emit_log->phase;

	if (!*series || (*series)->phase != phase)
		*series = start_series(phase);
	return *series;
}

/* An event during which the phase changed stays unfinished: it may be recorded or not. */
static void complete(struct series *series)
{
	atomic_thread_fence(memory_order_seq_cst);
	series->completed += series->phase == emit_log->phase;
}

/* Ties the fields together, so that a torn event shows. */
static uint32_t check_of(uint32_t id, uint32_t serial, uint32_t length)
{
	return (id * 31 + length) * 65599 + serial * 7;
}

void emit_number(struct series **series)
{
	struct series *own = current(series);
	uint32_t id = own - emit_log->series;
	uint32_t serial = own->begun++;

	TRACEPOINT(test, number, id, serial, (check, check_of(id, serial, 0)));
	complete(own);
}

void emit_text(struct series **series, unsigned int length)
{
	const char *text = letters + LONGEST_TEXT - length;
	struct series *own = current(series);
	uint32_t id = own - emit_log->series;
	uint32_t serial = own->begun++;

	TRACEPOINT(test, text, id, serial, text, (check, check_of(id, serial, length)));
	complete(own);
}
