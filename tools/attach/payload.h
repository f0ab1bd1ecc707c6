/* Gives a thread in the stub its work, and reads what came of it. */
#ifndef LTTCTF_ATTACH_PAYLOAD_H
#define LTTCTF_ATTACH_PAYLOAD_H

#include "tools/attach/glibc.h"
#include "tools/attach/pause.h"
#include "tools/attach/shim-file.h"

struct payload {
	const struct glibc *glibc;
	const char *settings;
	const char *path; /* for dlopen(), or NULL to load the image through a memfd */
	const struct buffer *image;
	/* payload_deliver() sets these. */
	uint64_t mailbox;
	uint64_t token;
};

struct stub_report {
	uint64_t step;
	int64_t result;
	char text[MAILBOX_TEXT_SIZE + 1];
};

size_t payload_area_size(const struct payload *payload);

/* Returns 0, -EAGAIN if the thread will resume without having done it, or the error of mmap. */
int payload_deliver(struct payload *payload, struct pause *pause, const struct tracee *tracee,
		    struct range place);

/* Returns 0, -ESTALE if the image has ended, or -ETIMEDOUT. */
int payload_await_report(const struct payload *payload, const struct tracee *tracee,
			 uint64_t deadline_ns, struct stub_report *report);

#endif
