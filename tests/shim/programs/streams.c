/* Every call of @files on stdio and directory streams, and the reads and writes inside stdio. */
#include <dirent.h>
#include <malloc.h>
#include <sys/stat.h>
#include <wchar.h>

#include "expect.h"

/* clang-format off */

#define STREAM "stream=" P " fd=3"

static void bytes(void)
{
	FILE *file;

	SEE(fopen("none", "r"), "fopen(pathname='none' mode='r') ret=0x0 errno=2 fd=-1");
	SEE(file = fopen("a", "w"), "fopen(pathname='a' mode='w') ret=" P " errno=0 fd=3", ret);
	fputs("hello", file);
	SEE(freopen("a", "r", file), "freopen(pathname='a' mode='r' " STREAM ") {write(fd=3 count=5) ret=5 errno=0} ret=" P " errno=0 fd=3", ret, ret);
	SEE_VOID(CHECK(getc(file) == 'h'), "read(fd=3 count=*) ret=5 errno=0");
	SEE(fclose(file), "fclose(" STREAM ")" OK, AT(file));
	SEE(file = tmpfile(), "tmpfile() ret=" P " errno=0 fd=3", ret);
	SEE(fclose(file), "fclose(" STREAM ")" OK, AT(file));
}

static void wide_characters(void)
{
	FILE *file;

	SEE(open("a", O_WRONLY), "open(*) ret=3 errno=0");
	SEE(file = fdopen(3, "w"), "fdopen fd=3 mode='w' ret=" P " errno=0", ret);
	fputws(L"wide", file);
	SEE(fclose(file), "fclose(" STREAM ") {write(fd=3 count=4) ret=4 errno=0}" OK, AT(file));
}

static void full_disk(void)
{
	FILE *file;

	SEE(file = fopen("/dev/full", "w"), "fopen(*) * fd=3");
	fputs("x", file);
	SEE(fclose(file), "fclose(" STREAM ") {write(fd=3 count=1) ret=-1 errno=28} ret=-1 errno=28", AT(file));
}

/* glibc leaves the descriptor of such a stream as it found it in the heap. */
static void in_memory(void)
{
	char *text;
	size_t size;
	FILE *file;

	mallopt(M_PERTURB, 0xfe);
	file = open_memstream(&text, &size);
	SEE(fclose(file), "fclose(stream=" P " fd=-1)" OK, AT(file));
	file = fmemopen(NULL, 1, "w+");
	SEE(fclose(file), "fclose(stream=" P " fd=-1)" OK, AT(file));
}

static void directories(void)
{
	struct dirent *entry;
	DIR *folder;

	SEE(mkdir("d", 0700), "mkdir(*)" OK);
	SEE(opendir("a"), "opendir(name='a') ret=0x0 errno=20 fd=-1");
	SEE(folder = opendir("d"), "opendir(name='d') ret=" P " errno=0 fd=3", ret);
	for (int i = 0; i < 2; i++)
		SEE(entry = readdir(folder), "readdir dirp=" P " fd=3 d_name='%s' errno=0", AT(folder), entry->d_name);
	SEE(readdir(folder), "readdir dirp=" P " fd=3 d_name='(null)' errno=0", AT(folder));
	SEE(closedir(folder), "closedir(dirp=" P " fd=3)" OK, AT(folder));
	SEE(fdopendir(99), "fdopendir fd=99 ret=0x0 errno=9");
}

int main(void)
{
	close_inherited();
	bytes();
	wide_characters();
	full_disk();
	in_memory();
	directories();
	return 0;
}
