#include "preload/syscalls/exec.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "liblttctf/process/process.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"
#include "liblttctf/shared/syscalls/exec-gate.h"
#include "preload/base/safe-read.h"
#include "preload/base/seccomp.h"
#include "preload/image/notices.h"
#include "preload/syscalls/events.h"

enum look { LOOKS_ORDINARY, LOOKS_UNKNOWN, LOOKS_UNUSUAL };

static bool read_at(long fd, void *to, size_t size, uint64_t offset)
{
	return lttctf_sys(SYS_pread64, fd, to, size, offset) == (long)size;
}

static bool has_go_note(long fd, const Elf64_Phdr *segment)
{
	struct {
		Elf64_Nhdr head;
		uint32_t name;
	} note;

	for (uint64_t at = 0;
	     at < segment->p_filesz && read_at(fd, &note, sizeof(note), segment->p_offset + at);
	     at += sizeof(note.head) + lttctf_round_up(note.head.n_namesz, 4) +
		   lttctf_round_up(note.head.n_descsz, 4)) {
		if (note.name == ('G' | 'o' << 8))
			return true;
	}
	return false;
}

static enum look look_inside(long fd)
{
	enum look look = LOOKS_UNUSUAL;
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (!read_at(fd, &header, sizeof(header), 0) || header.e_ident[EI_MAG0] != ELFMAG0)
		return LOOKS_UNKNOWN;
	for (unsigned int i = 0;
	     header.e_ident[EI_CLASS] == ELFCLASS64 && i < header.e_phnum &&
	     read_at(fd, &segment, sizeof(segment), header.e_phoff + i * sizeof(segment));
	     i++) {
		if (segment.p_type == PT_INTERP)
			look = LOOKS_ORDINARY;
		if (segment.p_type == PT_NOTE && has_go_note(fd, &segment))
			return LOOKS_UNUSUAL;
	}
	return look;
}

/* This only spares most programs the wait for the probe, which looks more closely. */
static enum look look_at(int dirfd, const char *path)
{
	long fd = lttctf_sys(SYS_openat, dirfd, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	enum look look = LOOKS_UNUSUAL;
	struct stat status;

	if (fd < 0)
		return *path && (fd == -ENOENT || fd == -ENOTDIR) ? LOOKS_ORDINARY : LOOKS_UNKNOWN;
	if (lttctf_sys(SYS_fstat, fd, &status) < 0 || !(status.st_mode & (S_ISUID | S_ISGID)))
		look = look_inside(fd);
	lttctf_sys(SYS_close, fd);
	return look;
}

static void describe_filter(char *notice, const char *path)
{
	struct lttctf_string_builder text = lttctf_string_start(notice, LTTCTF_EXEC_NOTICE_SIZE);

	lttctf_string_add(&text, "runs ");
	lttctf_string_add(&text, lttctf_rundir_name(path));
	lttctf_string_add(&text,
			  ", whose system calls may not be recorded, because it cannot be "
			  "rewritten and a seccomp filter is in force; --syscalls-by outside "
			  "records them");
}

void exec_hand_over(int dirfd, const char *path)
{
	char notice[LTTCTF_EXEC_NOTICE_SIZE] = "";
	enum look look;

	if (!path || safe_read_string(path) != path || !seccomp_allows_basic_calls() ||
	    !syscall_events_are_wanted())
		return;
	look = look_at(dirfd, path);
	if (look != LOOKS_ORDINARY && seccomp_allows_all_calls())
		lttctf_pass_exec_gate(lttctf_process.settings.rundir,
				      (struct lttctf_exec_request){ .dirfd = dirfd }, path, notice);
	else if (look == LOOKS_UNUSUAL)
		describe_filter(notice, path);
	if (*notice)
		notice_tell(notice);
}
