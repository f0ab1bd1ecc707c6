/* The probe's end of liblttctf/shared/syscalls/exec-gate.h. */
#ifndef LTTCTF_PROBE_SYSCALLS_EXEC_GATE_H
#define LTTCTF_PROBE_SYSCALLS_EXEC_GATE_H

#include <stdbool.h>
#include <stdint.h>

/* Makes or removes the socket. */
void exec_gate_set_open(int epoll, bool is_open);

/* `path` leads to the program from here. Returns NULL, or a notice, which it gives away. */
typedef char *exec_handler(int32_t pid, const char *path, bool is_launcher);

/* Calls the handler for each process that waits, and then lets that go on. */
void exec_gate_serve(exec_handler *handler);

#endif
