/* The steps that damage the program's own buffer file. Each ends the program. */
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "workload.h"

#define PAGE 4096

static int open_own_buffer_file(void)
{
	char pattern[PAGE];
	glob_t found;
	int fd;

	snprintf(pattern, sizeof(pattern), "%s/buffer-%d-*", getenv("LTTCTF_RUNDIR"), getpid());
	if (glob(pattern, 0, NULL, &found) != 0)
		errx(EXIT_FAILURE, "there is no %s", pattern);
	fd = open(found.gl_pathv[0], O_RDWR);
	globfree(&found);
	return fd;
}

static void for_each_used_page(void (*damage)(uint64_t *words))
{
	int fd = open_own_buffer_file();
	uint64_t page[PAGE / sizeof(uint64_t)];

	for (off_t at = 0; (at = lseek(fd, at, SEEK_DATA)) >= 0; at += PAGE) {
		if (pread(fd, page, PAGE, at) != PAGE)
			break;
		damage(page);
		if (pwrite(fd, page, PAGE, at) != PAGE)
			err(EXIT_FAILURE, "pwrite");
	}
	_exit(fd < 0);
}

/* Changes a few words, mostly where headers and counters are, by a bit or altogether. */
static void scribble(uint64_t *words)
{
	for (long changes = random() % 4; changes; changes--) {
		uint64_t *word = &words[random() % (random() % 2 ? 32 : PAGE / sizeof(*words))];

		*word ^= (uint64_t)(random() % 2 ? 1 : random()) << random() % 64;
	}
}

void step_scribble(long seed)
{
	srandom(seed);
	for_each_used_page(scribble);
}

static void wipe(uint64_t *words)
{
	memset(words, 0xff, PAGE);
}

void step_wipe(long unused)
{
	(void)unused;
	for_each_used_page(wipe);
}

void step_truncate(long size)
{
	/* Past the shim, whose wrappers would touch what was cut. */
	syscall(SYS_exit_group, syscall(SYS_ftruncate, open_own_buffer_file(), size) != 0);
}
