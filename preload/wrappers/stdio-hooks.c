#include "preload/wrappers/stdio-hooks.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "liblttctf/shared/sys.h"
#include "preload/elf/segments.h"
#include "preload/event/wrap.h"

typedef ssize_t transfer_function(FILE *stream, void *buffer, ssize_t count);

static transfer_function *real_read;
static transfer_function *real_write;

#define BEGIN_FIELDS INT("fd", int, fd_used(FD_OF_STREAM(stream))) INT("count", size_t, count)
#define END_FIELDS RESULT_STATUS(ssize_t)

DEFINE_SPAN(read, read, FILES, (BEGIN_FIELDS), (END_FIELDS))
DEFINE_SPAN(write, write, FILES, (BEGIN_FIELDS), (END_FIELDS))

static ssize_t traced_read(FILE *stream, void *buffer, ssize_t count)
{
	ssize_t ret;

	RECORD_BEGIN(read_begin, BEGIN_FIELDS);
	ret = real_read(stream, buffer, count);
	RECORD_END(read_end, END_FIELDS);
	return ret;
}

/* glibc's function writes until it is done, so a short count means an error. */
static ssize_t traced_write(FILE *stream, void *buffer, ssize_t count)
{
	ssize_t written;

	RECORD_BEGIN(write_begin, BEGIN_FIELDS);
	written = real_write(stream, buffer, count);
	RECORD_END(write_end,
		   INT("ret", ssize_t, written || !count ? written : -1) ERRNO_IF(written < count));
	return written;
}

/* In each table, for files, wide files and pipes, the write slot follows the read slot. */
static bool replace_slots(struct address_range data)
{
	bool found = false;

	for (transfer_function **slot = (void *)lttctf_round_up(data.start, sizeof(*slot));
	     (uintptr_t)(slot + 2) <= data.end; slot++) {
		if (slot[0] == real_read && slot[1] == real_write) {
			slot[0] = traced_read;
			slot[1] = traced_write;
			found = true;
		}
	}
	return found;
}

bool stdio_hooks_install(void)
{
	const struct link_map *libc = real_function_object("_IO_file_read", (void **)&real_read);
	uintptr_t page_mask = ~(getauxval(AT_PAGESZ) - 1);
	struct address_range sealed;
	struct dl_phdr_info segments;
	bool found;

	real_write = real_function_find("_IO_file_write");
	if (!libc || !real_write || !segments_of(libc, &segments))
		return false;
	/* Rounded as the loader does. */
	sealed = segments_range(&segments, PT_GNU_RELRO);
	sealed.start &= page_mask;
	sealed.end &= page_mask;
	if (lttctf_sys(SYS_mprotect, sealed.start, sealed.end - sealed.start,
		       PROT_READ | PROT_WRITE) < 0)
		return false;
	found = replace_slots(sealed);
	lttctf_sys(SYS_mprotect, sealed.start, sealed.end - sealed.start, PROT_READ);
	return found;
}
