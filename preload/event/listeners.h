/*
 * The ports on which the process has listened. The kernel does not say whether a socket was
 * accepted, so its port has to.
 */
#ifndef LTTCTF_PRELOAD_EVENT_LISTENERS_H
#define LTTCTF_PRELOAD_EVENT_LISTENERS_H

#include <stdbool.h>
#include <sys/socket.h>

/* After a bind() and a listen() that worked. These two make no system call. */
void listeners_note_bind(int fd, const struct sockaddr *address, socklen_t length);
void listeners_note_listen(int fd);

/* The program may have begun to listen unseen. */
void listeners_note_attach(void);

/* Asks for the ports that the kernel chose. It needs seccomp_allows_all_calls(). */
void listeners_find_ports(void);

void listeners_add(const struct sockaddr *address);
bool listeners_have_port_of(const struct sockaddr *address);

#endif
