/*
 * The entry that a tool makes a running process call, once it has loaded the shim with dlopen():
 *
 *	int lttctf_attach(const char *settings);
 *
 * The settings are NAME=VALUE lines: the names below, and those that the shim otherwise takes from
 * the environment. Unknown names are ignored. It returns 0, -EALREADY if the process was traced in
 * that runtime directory already, or one of these if it has failed:
 *
 *	-EPROTONOSUPPORT  the entry is older than the version asked for
 *	-EPROTO           the control file has an unknown layout
 *	-EBUSY            the shim is in use with another runtime directory
 *	-EEXIST           another copy of the shim is preloaded
 *	-EADDRINUSE       the functions of another --call are being traced
 *	-ESRCH            the session has ended
 *	-EAGAIN           another thread is in the entry
 *	-ENOSYS           the architecture is not supported
 *	others            the settings are bad, or the runtime directory cannot be used
 */
#ifndef LTTCTF_SHARED_ATTACH_ENTRY_H
#define LTTCTF_SHARED_ATTACH_ENTRY_H

#define LTTCTF_ATTACH_SETTINGS_SIZE 8192 /* with the terminator */

/* Settings with this prefix are not passed on to other programs. */
#define LTTCTF_ATTACH_PREFIX "LTTCTF_ATTACH_"

/* The oldest version of the entry that will do. */
#define LTTCTF_ATTACH_VERSION_SETTING LTTCTF_ATTACH_PREFIX "VERSION"
#define LTTCTF_ATTACH_VERSION 1

/* The id of the session that it lasts for, or "any". Without it, see LTTCTF_BUFFER_DETACH. */
#define LTTCTF_ATTACH_SESSION_SETTING LTTCTF_ATTACH_PREFIX "SESSION"

#endif
