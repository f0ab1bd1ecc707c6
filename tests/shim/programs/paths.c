/* Every call of @files that asks about a file or changes its name or attributes. */
#include <limits.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <utime.h>

#include "expect.h"

/* clang-format off */

#define FILE_A OK " st_mode=0100640 st_size=5"
#define LINK_L OK " st_mode=0120777 st_size=1"
#define NO_ENTRY " ret=-1 errno=2"
#define BAD_FD " ret=-1 errno=9"

static volatile size_t room = 100;
static char text[PATH_MAX];

static void naming(void)
{
	SEE(symlink("a", "l"), "symlink(target='a' linkpath='l')" OK);
	SEE(symlinkat("b", AT_FDCWD, "m"), "symlinkat(target='b' newdirfd=-100 linkpath='m')" OK);
	SEE(link("a", "b"), "link(oldpath='a' newpath='b')" OK);
	SEE(linkat(AT_FDCWD, "a", 99, "c", 0), "linkat(olddirfd=-100 oldpath='a' newdirfd=99 newpath='c' flags=0x0)" BAD_FD);
	SEE(rename("b", "c"), "rename(oldpath='b' newpath='c')" OK);
	SEE(renameat(AT_FDCWD, "c", 99, "d"), "renameat(olddirfd=-100 oldpath='c' newdirfd=99 newpath='d')" BAD_FD);
	SEE(renameat2(AT_FDCWD, "c", 99, "d", 1), "renameat2(olddirfd=-100 oldpath='c' newdirfd=99 newpath='d' flags=0x1)" BAD_FD);
	SEE(unlink("c"), "unlink(pathname='c')" OK);
	SEE(remove("c"), "remove(pathname='c')" NO_ENTRY);
	SEE(mkdir("d", 0750), "mkdir(pathname='d' mode=0750)" OK);
	SEE(mkdirat(AT_FDCWD, "d", 0700), "mkdirat(dirfd=-100 pathname='d' mode=0700) ret=-1 errno=17");
	SEE(unlinkat(AT_FDCWD, "d", AT_REMOVEDIR), "unlinkat(dirfd=-100 pathname='d' flags=0x200)" OK);
	SEE(rmdir("d"), "rmdir(pathname='d')" NO_ENTRY);
	SEE(mkfifo("f", 0600), "mkfifo(pathname='f' mode=0600)" OK);
	SEE(mkfifoat(99, "f", 0600), "mkfifoat(dirfd=99 pathname='f' mode=0600)" BAD_FD);
	SEE(mknod("g", S_IFIFO | 0600, 0), "mknod(pathname='g' mode=010600 dev=0x0)" OK);
	SEE(mknodat(99, "g", S_IFIFO, 0), "mknodat(dirfd=99 pathname='g' mode=010000 dev=0x0)" BAD_FD);
}

static void changing(void)
{
	SEE(chmod("a", 0600), "chmod(pathname='a' mode=0600)" OK);
	SEE(fchmodat(AT_FDCWD, "a", 0644, 0), "fchmodat(dirfd=-100 pathname='a' mode=0644 flags=0x0)" OK);
	SEE(fchmod(3, 0640), "fchmod(fd=3 mode=0640)" OK);
	SEE(chown("none", 1, 2), "chown(pathname='none' owner=1 group=2)" NO_ENTRY);
	SEE(lchown("none", 3, 4), "lchown(pathname='none' owner=3 group=4)" NO_ENTRY);
	SEE(fchown(99, 5, 6), "fchown(fd=99 owner=5 group=6)" BAD_FD);
	SEE(fchownat(99, "a", 7, 8, 0x100), "fchownat(dirfd=99 pathname='a' owner=7 group=8 flags=0x100)" BAD_FD);
	SEE(utime("a", NULL), "utime(filename='a')" OK);
	SEE(utimes("a", NULL), "utimes(filename='a')" OK);
	SEE(futimens(3, NULL), "futimens(fd=3)" OK);
	SEE(utimensat(AT_FDCWD, "l", NULL, 0x100), "utimensat(dirfd=-100 pathname='l' flags=0x100)" OK);
}

static void attributes(void)
{
	SEE(getxattr("none", "user.x", text, 4), "getxattr(path='none' name='user.x' size=4)" NO_ENTRY);
	SEE(lgetxattr("none", "user.x", text, 4), "lgetxattr(path='none' name='user.x' size=4)" NO_ENTRY);
	SEE(fgetxattr(99, "user.x", text, 4), "fgetxattr(fd=99 name='user.x' size=4)" BAD_FD);
	SEE(setxattr("none", "user.x", "v", 1, 2), "setxattr(path='none' name='user.x' size=1 flags=0x2)" NO_ENTRY);
	SEE(lsetxattr("none", "user.x", "v", 1, 2), "lsetxattr(path='none' name='user.x' size=1 flags=0x2)" NO_ENTRY);
	SEE(fsetxattr(99, "user.x", "v", 1, 2), "fsetxattr(fd=99 name='user.x' size=1 flags=0x2)" BAD_FD);
	SEE(listxattr("none", text, 4), "listxattr(path='none' size=4)" NO_ENTRY);
	SEE(llistxattr("none", text, 4), "llistxattr(path='none' size=4)" NO_ENTRY);
	SEE(flistxattr(99, text, 4), "flistxattr(fd=99 size=4)" BAD_FD);
	SEE(removexattr("none", "user.x"), "removexattr(path='none' name='user.x')" NO_ENTRY);
	SEE(lremovexattr("none", "user.x"), "lremovexattr(path='none' name='user.x')" NO_ENTRY);
	SEE(fremovexattr(99, "user.x"), "fremovexattr(fd=99 name='user.x')" BAD_FD);
}

static void asking(void)
{
	struct statvfs portable;
	struct statfs system;
	struct statx extended;
	struct stat status;

	SEE(stat("l", &status), "stat(pathname='l')" FILE_A);
	SEE(stat("l", BAD), "stat(pathname='l') ret=-1 errno=14 st_mode=00 st_size=0");
	SEE(lstat("l", &status), "lstat(pathname='l')" LINK_L);
	SEE(fstat(3, &status), "fstat(fd=3)" FILE_A);
	SEE(fstatat(AT_FDCWD, "l", &status, 0x100), "fstatat(dirfd=-100 pathname='l' flags=0x100)" LINK_L);
	SEE(statx(AT_FDCWD, "a", 0, 0x7FF, &extended), "statx(dirfd=-100 pathname='a' flags=0x0 mask=0x7FF)" OK " stx_mode=0100640 stx_size=5");
	SEE(statfs("a", &system), "statfs(path='a')" OK);
	SEE(fstatfs(3, &system), "fstatfs(fd=3)" OK);
	SEE(statvfs("none", &portable), "statvfs(path='none')" NO_ENTRY);
	SEE(fstatvfs(3, &portable), "fstatvfs(fd=3)" OK);
	SEE(access("a", X_OK), "access(pathname='a' mode=0x1) ret=-1 errno=13");
	SEE(euidaccess("a", R_OK), "euidaccess(pathname='a' mode=0x4)" OK);
	SEE(eaccess("a", W_OK), "euidaccess(pathname='a' mode=0x2)" OK);
	SEE(faccessat(AT_FDCWD, "a", R_OK, 0x200), "faccessat(dirfd=-100 pathname='a' mode=0x4 flags=0x200)" OK);
}

static void resolving(void)
{
	strcpy(text, "leftovers");
	SEE(readlink("l", text, room), "readlink(pathname='l') ret=1 errno=0 buf='a'");
	SEE(readlinkat(AT_FDCWD, "a", text, room), "readlinkat(dirfd=-100 pathname='a') ret=-1 errno=22 buf='(null)'");
	SEE(realpath("/dev/./null", text), "realpath(path='/dev/./null') ret='/dev/null' errno=0");
	SEE(canonicalize_file_name("none"), "realpath(path='none') ret='(null)' errno=2");
	SEE(fchdir(3), "fchdir(fd=3) ret=-1 errno=20");
	SEE(chdir("/dev"), "chdir(path='/dev')" OK);
	SEE(getcwd(text, room), "getcwd size=100 ret='/dev' errno=0");
}

#ifdef __x86_64__

#define X_FORMS(suffix) \
	int old___xstat##suffix(int version, const char *path, struct stat *status); \
	int old___lxstat##suffix(int version, const char *path, struct stat *status); \
	int old___fxstat##suffix(int version, int fd, struct stat *status); \
	int old___fxstatat##suffix(int version, int fd, const char *path, struct stat *status, int flags); \
	OLD(__xstat##suffix, "GLIBC_2.2.5"); \
	OLD(__lxstat##suffix, "GLIBC_2.2.5"); \
	OLD(__fxstat##suffix, "GLIBC_2.2.5"); \
	OLD(__fxstatat##suffix, "GLIBC_2.4"); \
	\
	static void x_forms##suffix(void) \
	{ \
		struct stat status; \
		\
		SEE(old___xstat##suffix(1, "l", &status), "stat(pathname='l')" FILE_A); \
		SEE(old___lxstat##suffix(1, "l", &status), "lstat(pathname='l')" LINK_L); \
		SEE(old___fxstat##suffix(1, 3, &status), "fstat(fd=3)" FILE_A); \
		SEE(old___fxstatat##suffix(1, AT_FDCWD, "l", &status, 0), "fstatat(dirfd=-100 pathname='l' flags=0x0)" FILE_A); \
	}

X_FORMS()
X_FORMS(64)

char *old_realpath(const char *path, char *resolved);
OLD(realpath, "GLIBC_2.2.5");
int old___xmknod(int version, const char *path, mode_t mode, dev_t *dev);
OLD(__xmknod, "GLIBC_2.2.5");
int old___xmknodat(int version, int fd, const char *path, mode_t mode, dev_t *dev);
OLD(__xmknodat, "GLIBC_2.4");

static void old_versions(void)
{
	x_forms();
	x_forms64();
	SEE(old___xmknod(0, "x", S_IFIFO | 0600, &(dev_t){ 7 }), "mknod(pathname='x' mode=010600 dev=0x7)" OK);
	SEE(old___xmknodat(0, 99, "x", S_IFIFO, &(dev_t){ 0 }), "mknodat(dirfd=99 pathname='x' mode=010000 dev=0x0)" BAD_FD);
	/* Unlike the new one, it does not allocate. */
	SEE(old_realpath("/", NULL), "realpath(path='/') ret='(null)' errno=22");
}

#else

static void old_versions(void)
{
}

#endif

int main(void)
{
	close_inherited();
	SEE(creat("a", 0600), "creat(*) ret=3 errno=0");
	SEE(ftruncate(3, 5), "ftruncate(fd=3 length=5)" OK);
	naming();
	changing();
	attributes();
	asking();
	old_versions();
	resolving();
	return 0;
}
