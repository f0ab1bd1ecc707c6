/* Whose a process or a thread is, and what it calls itself in its own pid namespace. */
#ifndef LTTCTF_COMMON_PROCESS_IDS_H
#define LTTCTF_COMMON_PROCESS_IDS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_ids {
	uid_t real_uid;
	uid_t uid; /* effective */
	gid_t gid;
	int32_t own_id; /* its pid or tid, as it sees it */
};

/* `id` is a pid or a tid. Returns false if there is no such process. */
bool process_ids_read(int32_t id, struct process_ids *ids);

/* The inode of its pid namespace, or 0. */
uint32_t process_pid_namespace(int32_t id);

#endif
