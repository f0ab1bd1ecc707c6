/*
 * Turns the pids and tids that a guest writes into ours, and checks that they are its own. An id
 * for which that fails, as when a thread has ended, gets a stand-in that no real process can have.
 */
#ifndef LTTCTF_SESSIOND_SOURCE_IDS_H
#define LTTCTF_SESSIOND_SOURCE_IDS_H

#include "tools/sessiond/source/buffer-file.h"
#include "tools/sessiond/source/guest.h"

void ids_open_namespace(struct guest *guest);

/* Any thread may call this one, and only the collector the others. */
int32_t ids_find_pid(const struct guest *guest, int32_t own_pid);

/* It also knows processes that have ended, if they had a buffer file. */
int32_t ids_pid_of_guest(struct guest *guest, int32_t own_pid);

/* The reverse. Returns 0 if the process is outside the guest's namespace. */
int32_t ids_pid_for_guest(struct guest *guest, int32_t pid);

/* Corrects the pids in the header of a file that is open, unless that is done. */
void ids_correct_header(struct buffer_file *file);

/* These take what the file says, and change nothing for a file of our own user. */
int32_t ids_pid(const struct buffer_file *file, int32_t own_pid);
struct lttctf_owner ids_process(const struct buffer_file *file, const struct lttctf_owner *owner);
int32_t ids_tid(const struct buffer_file *file, const struct lttctf_owner *owner);

#endif
