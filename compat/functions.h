/* For the tools: the functions that glibc gained from 2.29 to 2.34. */
#ifndef LTTCTF_COMPAT_FUNCTIONS_H
#define LTTCTF_COMPAT_FUNCTIONS_H

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 29)

/* The directory waits in a part of the actions that glibc leaves unused, and must stay valid. */
static inline int posix_spawn_file_actions_addchdir_np(posix_spawn_file_actions_t *actions,
						       const char *directory)
{
	memcpy(actions->__pad, &directory, sizeof(directory));
	return 0;
}

/* A shell changes the directory. The program then gets its path as argv[0]. */
static inline int compat_spawn(pid_t *pid, const char *path,
			       const posix_spawn_file_actions_t *actions,
			       const posix_spawnattr_t *attributes, char *const *argv,
			       char *const *envp)
{
	char *words[16] = { "sh", "-c", "CDPATH= cd -P -- \"$0\" && exec \"$@\"", NULL,
			    (char *)path };

	if (actions)
		memcpy(&words[3], actions->__pad, sizeof(words[3]));
	if (!words[3])
		return posix_spawn(pid, path, actions, attributes, argv, envp);
	if (access(words[3], X_OK) < 0)
		return errno;
	for (size_t i = 1; argv[i]; i++) {
		if (i + 5 == sizeof(words) / sizeof(*words))
			return E2BIG;
		words[i + 4] = argv[i];
	}
	return posix_spawn(pid, "/bin/sh", actions, attributes, words, envp);
}
#define posix_spawn(...) compat_spawn(__VA_ARGS__)

#endif

#if !__GLIBC_PREREQ(2, 30)
#define gettid() ((pid_t)syscall(SYS_gettid))
#endif

#if !__GLIBC_PREREQ(2, 32)

/* clang-format off */
static inline const char *strerrorname_np(int error)
{
#define N(name) [name] = #name,
	static const char *const names[] = {
		"0",
		N(EPERM) N(ENOENT) N(ESRCH) N(EINTR) N(EIO) N(ENXIO) N(E2BIG) N(ENOEXEC) N(EBADF)
		N(ECHILD) N(EAGAIN) N(ENOMEM) N(EACCES) N(EFAULT) N(ENOTBLK) N(EBUSY) N(EEXIST)
		N(EXDEV) N(ENODEV) N(ENOTDIR) N(EISDIR) N(EINVAL) N(ENFILE) N(EMFILE) N(ENOTTY)
		N(ETXTBSY) N(EFBIG) N(ENOSPC) N(ESPIPE) N(EROFS) N(EMLINK) N(EPIPE) N(EDOM)
		N(ERANGE) N(EDEADLK) N(ENAMETOOLONG) N(ENOLCK) N(ENOSYS) N(ENOTEMPTY) N(ELOOP)
		N(ENOMSG) N(EIDRM) N(ECHRNG) N(EL2NSYNC) N(EL3HLT) N(EL3RST) N(ELNRNG) N(EUNATCH)
		N(ENOCSI) N(EL2HLT) N(EBADE) N(EBADR) N(EXFULL) N(ENOANO) N(EBADRQC) N(EBADSLT)
		N(EBFONT) N(ENOSTR) N(ENODATA) N(ETIME) N(ENOSR) N(ENONET) N(ENOPKG) N(EREMOTE)
		N(ENOLINK) N(EADV) N(ESRMNT) N(ECOMM) N(EPROTO) N(EMULTIHOP) N(EDOTDOT) N(EBADMSG)
		N(EOVERFLOW) N(ENOTUNIQ) N(EBADFD) N(EREMCHG) N(ELIBACC) N(ELIBBAD) N(ELIBSCN)
		N(ELIBMAX) N(ELIBEXEC) N(EILSEQ) N(ERESTART) N(ESTRPIPE) N(EUSERS) N(ENOTSOCK)
		N(EDESTADDRREQ) N(EMSGSIZE) N(EPROTOTYPE) N(ENOPROTOOPT) N(EPROTONOSUPPORT)
		N(ESOCKTNOSUPPORT) N(EOPNOTSUPP) N(EPFNOSUPPORT) N(EAFNOSUPPORT) N(EADDRINUSE)
		N(EADDRNOTAVAIL) N(ENETDOWN) N(ENETUNREACH) N(ENETRESET) N(ECONNABORTED)
		N(ECONNRESET) N(ENOBUFS) N(EISCONN) N(ENOTCONN) N(ESHUTDOWN) N(ETOOMANYREFS)
		N(ETIMEDOUT) N(ECONNREFUSED) N(EHOSTDOWN) N(EHOSTUNREACH) N(EALREADY)
		N(EINPROGRESS) N(ESTALE) N(EUCLEAN) N(ENOTNAM) N(ENAVAIL) N(EISNAM) N(EREMOTEIO)
		N(EDQUOT) N(ENOMEDIUM) N(EMEDIUMTYPE) N(ECANCELED) N(ENOKEY) N(EKEYEXPIRED)
		N(EKEYREVOKED) N(EKEYREJECTED) N(EOWNERDEAD) N(ENOTRECOVERABLE) N(ERFKILL)
		N(EHWPOISON)
	};
#undef N

	return (size_t)error < sizeof(names) / sizeof(*names) ? names[error] : NULL;
}

static inline const char *sigabbrev_np(int number)
{
#define N(name) [SIG##name] = #name,
	static const char *const names[] = {
		N(HUP) N(INT) N(QUIT) N(ILL) N(TRAP) N(ABRT) N(BUS) N(FPE) N(KILL) N(USR1) N(SEGV)
		N(USR2) N(PIPE) N(ALRM) N(TERM) N(STKFLT) N(CHLD) N(CONT) N(STOP) N(TSTP) N(TTIN)
		N(TTOU) N(URG) N(XCPU) N(XFSZ) N(VTALRM) N(PROF) N(WINCH) N(POLL) N(PWR) N(SYS)
	};
#undef N

	return (size_t)number < sizeof(names) / sizeof(*names) ? names[number] : NULL;
}
/* clang-format on */

static inline const char *strerrordesc_np(int error)
{
	return strerrorname_np(error) ? strerror(error) : NULL;
}

#endif

#if !__GLIBC_PREREQ(2, 34)

/* It closes those that are open now. */
static inline int posix_spawn_file_actions_addclosefrom_np(posix_spawn_file_actions_t *actions,
							   int first)
{
	DIR *list = opendir("/proc/self/fd");
	int error = 0;

	if (!list)
		return errno;
	for (const struct dirent *entry; !error && (entry = readdir(list));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd >= first)
			error = posix_spawn_file_actions_addclose(actions, fd);
	}
	closedir(list);
	return error;
}

#endif

#endif
