#include "liblttctf/shared/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"

void lttctf_guest_record_name(char name[LTTCTF_FILE_NAME_SIZE], uint32_t uid, uint32_t number)
{
	struct lttctf_string_builder text = lttctf_string_start(name, LTTCTF_FILE_NAME_SIZE);

	lttctf_string_add(&text, LTTCTF_GUEST_RECORD_PREFIX);
	lttctf_string_add_number(&text, uid, 10);
	lttctf_string_add(&text, "-");
	lttctf_string_add_number(&text, number, 10);
}

int lttctf_guest_record_load(int rundir, const char *name, struct lttctf_guest_record *record)
{
	long fd = lttctf_sys(SYS_openat, rundir, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	long size;

	if (fd < 0)
		return (int)fd;
	size = lttctf_sys(SYS_pread64, fd, record, sizeof(*record), 0);
	lttctf_sys(SYS_close, fd);
	record->path[sizeof(record->path) - 1] = '\0';
	return size == sizeof(*record) && record->path[0] == '/' ? 0 : -EBADMSG;
}

static int write_at(int fd, const void *data, size_t size, size_t offset)
{
	long written;

	if (offset + size > lttctf_file_size_limit())
		return -EFBIG;
	written = lttctf_sys(SYS_pwrite64, fd, data, size, offset);
	if (written < 0)
		return (int)written;
	return (size_t)written == size ? 0 : -ENOSPC;
}

int lttctf_guest_record_store(int rundir, const char *name,
			      const struct lttctf_guest_record *record)
{
	char draft[LTTCTF_FILE_NAME_SIZE];
	int fd = lttctf_rundir_make_draft(rundir, draft);
	int result;

	if (fd < 0)
		return fd;
	result = write_at(fd, record, sizeof(*record), 0) ?:
			 (int)lttctf_sys(SYS_renameat2, rundir, draft, rundir, name,
					 RENAME_NOREPLACE);
	if (result < 0)
		lttctf_sys(SYS_unlinkat, rundir, draft, 0);
	lttctf_sys(SYS_close, fd);
	return result;
}

static int create_file(int guest, const char *name, uint32_t uid)
{
	long fd = lttctf_sys(SYS_openat, guest, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0);
	long result;

	if (fd < 0)
		return (int)fd;
	result = lttctf_sys(SYS_fchmod, fd, S_IRUSR | S_IWUSR) ?:
								 lttctf_sys(SYS_fchown, fd, uid, -1);
	if (result < 0)
		lttctf_sys(SYS_close, fd);
	return (int)(result ?: fd);
}

/* Sites compare generations, so the copy has the same one. It takes no guests of its own. */
static int copy_control(int fd, const struct lttctf_control *control)
{
	const struct lttctf_doorbell doorbell = { .rotations = control->doorbell.rotations };
	struct lttctf_control_header header = { .magic = LTTCTF_CONTROL_MAGIC,
						.version = LTTCTF_LAYOUT_VERSION,
						.clock_origin = control->header.clock_origin };
	struct lttctf_rule_cursor cursor;
	int result = 0;

	if (lttctf_file_size_limit() < sizeof(*control))
		return -EFBIG;
	do {
		cursor = lttctf_rules_begin(control);
		if (cursor.bank)
			result = write_at(fd, cursor.bank,
					  offsetof(struct lttctf_bank, rules) + cursor.bytes,
					  (const char *)cursor.bank - (const char *)control);
	} while (!result && !lttctf_rules_unchanged(&cursor));
	header.generation = cursor.generation;
	if (!result)
		result = write_at(fd, &doorbell, sizeof(doorbell), 0);
	if (!result)
		result = write_at(fd, &header, sizeof(header),
				  offsetof(struct lttctf_control, header));
	return result ?: (int)lttctf_sys(SYS_ftruncate, fd, sizeof(*control));
}

static int fill_directory(int guest, const struct lttctf_control *control,
			  struct lttctf_guest_record *record)
{
	struct stat status;
	int result = (int)lttctf_sys(SYS_fstat, guest, &status);
	int fd;

	if (result < 0)
		return result;
	record->device = status.st_dev;
	record->inode = status.st_ino;
	/* The umask may have taken rights away. */
	lttctf_sys(SYS_fchmod, guest, S_IRWXU);
	fd = create_file(guest, LTTCTF_CONTROL_NAME, record->uid);
	if (fd < 0)
		return fd;
	result = copy_control(fd, control);
	lttctf_sys(SYS_close, fd);
	return result;
}

int lttctf_guest_make(int base, const struct lttctf_control *control,
		      struct lttctf_guest_record *record)
{
	size_t length = strlen(record->path);
	struct lttctf_string_builder text =
		lttctf_string_start(record->path + length, sizeof(record->path) - length);
	const char *name = record->path + length + 1;
	int result;
	int guest;

	lttctf_string_add(&text, "/" LTTCTF_GUEST_PREFIX);
	lttctf_string_add_number(&text, lttctf_random(), 16);
	result = (int)lttctf_sys(SYS_mkdirat, base, name, S_IRWXU);
	if (result < 0)
		return result;
	guest = (int)lttctf_sys(SYS_openat, base, name,
				O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	result = guest < 0 ? guest : fill_directory(guest, control, record);
	if (result == 0)
		return guest;
	lttctf_guest_unmake(base, guest, record);
	lttctf_sys(SYS_close, guest);
	return result;
}

void lttctf_guest_unmake(int base, int guest, const struct lttctf_guest_record *record)
{
	lttctf_sys(SYS_unlinkat, guest, LTTCTF_CONTROL_NAME, 0);
	lttctf_sys(SYS_unlinkat, base, lttctf_rundir_name(record->path), AT_REMOVEDIR);
}

int lttctf_guest_copy_file(int fd, int guest, const char *name, uint32_t uid)
{
	struct stat status;
	void *data = lttctf_sys(SYS_fstat, fd, &status) == 0 ?
			     lttctf_map_shared(fd, 0, status.st_size, PROT_READ) :
			     NULL;
	int copy = data ? create_file(guest, name, uid) : -ENOMEM;
	int result = copy < 0 ? copy : write_at(copy, data, status.st_size, 0);

	if (copy >= 0)
		lttctf_sys(SYS_close, copy);
	if (data)
		lttctf_unmap(data, status.st_size, false);
	return result;
}
