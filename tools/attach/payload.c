#include "tools/attach/payload.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/attach/place.h"

#define PAGE 4096
#define DEFAULT_MXCSR 0x1f80
#define LOCK_WAIT_NS 20000000
#define NS_PER_S 1000000000
#define POLL_US 100
/*
 * The stub writes the number over the last slashes. The loader matches libraries by their names, so
 * this is spelled as the program would not spell one of its own.
 */
#define MEMFD_PATH "/proc/thread-self/fd/./././///////////"

#define WORD(offset) words[(offset) / 8]

static const char *path_of(const struct payload *payload)
{
	return payload->path ?: MEMFD_PATH;
}

static size_t image_size(const struct payload *payload)
{
	return payload->path ? 0 : payload->image->size;
}

size_t payload_area_size(const struct payload *payload)
{
	return AREA_PAYLOAD + PAYLOAD_SIZE + sizeof(SHIM_ENTRY) + sizeof(SHIM_NAME) +
	       strlen(payload->settings) + 1 + strlen(path_of(payload)) + 1 + image_size(payload);
}

/* Returns the address that it will have. */
static uint64_t add_text(struct buffer *texts, uint64_t base, const char *text)
{
	uint64_t address = base + texts->size;

	buffer_add(texts, text, strlen(text) + 1);
	return address;
}

static bool write_payload(const struct payload *payload, const struct tracee *tracee, uint64_t area)
{
	uint64_t base = area + AREA_PAYLOAD + PAYLOAD_SIZE;
	uint64_t words[PAYLOAD_SIZE / 8] = { 0 };
	struct buffer texts = { 0 };
	struct timespec now;
	bool is_written;

	clock_gettime(CLOCK_REALTIME, &now);
	now.tv_nsec += LOCK_WAIT_NS;
	WORD(PAYLOAD_DEADLINE) = (uint64_t)(now.tv_sec + now.tv_nsec / NS_PER_S);
	WORD(PAYLOAD_DEADLINE + 8) = (uint64_t)(now.tv_nsec % NS_PER_S);
	WORD(PAYLOAD_KEPT) = payload->mailbox == area ? PAGE : 0;
	WORD(PAYLOAD_MAILBOX) = payload->mailbox;
	WORD(PAYLOAD_DLERROR_OFFSET) = payload->glibc->dlerror_offset;
	WORD(PAYLOAD_LOCK) = payload->glibc->loader_locks;
	WORD(PAYLOAD_MXCSR) = DEFAULT_MXCSR;
	memcpy(&WORD(PAYLOAD_FUNCTIONS), payload->glibc->functions,
	       sizeof(payload->glibc->functions));
	WORD(PAYLOAD_ENTRY_NAME) = add_text(&texts, base, SHIM_ENTRY);
	WORD(PAYLOAD_MEMFD_NAME) = add_text(&texts, base, SHIM_NAME);
	WORD(PAYLOAD_SETTINGS) = add_text(&texts, base, payload->settings);
	WORD(PAYLOAD_PATH) = add_text(&texts, base, path_of(payload));
	WORD(PAYLOAD_DIGITS) = base + texts.size - 1;
	WORD(PAYLOAD_IMAGE) = base + texts.size;
	WORD(PAYLOAD_IMAGE_SIZE) = image_size(payload);
	is_written = tracee_write(tracee, area + AREA_PAYLOAD, words, sizeof(words)) &&
		     tracee_write(tracee, base, texts.data, texts.size) &&
		     (payload->path || tracee_write(tracee, WORD(PAYLOAD_IMAGE),
						    payload->image->data, payload->image->size));
	free(texts.data);
	return is_written;
}

/* Nothing is written once the thread runs, since the area might be the program's by then. */
int payload_deliver(struct payload *payload, struct pause *pause, const struct tracee *tracee,
		    struct range place)
{
	struct user_regs_struct registers;
	uint64_t area;

	/* To the entry of mmap, and then to its exit. */
	for (int i = 0; i < 2; i++) {
		if (!pause_step(pause, &registers) || registers.rip != place_of(place, stub_mapped))
			return -EAGAIN;
	}
	area = registers.rax;
	if ((int64_t)area < 0)
		return (int)area;
	if (!tracee_read(tracee, place.start + STUB_MAILBOX, &payload->mailbox, 8))
		return -EAGAIN;
	payload->mailbox = payload->mailbox ?: area;
	payload->token = lttctf_monotonic_ns();
	if (!write_payload(payload, tracee, area) ||
	    !tracee_write(tracee, area + AREA_PAYLOAD + PAYLOAD_TOKEN, &payload->token, 8))
		return -EAGAIN;
	/* Only now is it certain that the page stays. */
	if (payload->mailbox == area)
		place_write_word(place, pause->tid, STUB_MAILBOX, area);
	return 0;
}

int payload_await_report(const struct payload *payload, const struct tracee *tracee,
			 uint64_t deadline_ns, struct stub_report *report)
{
	uint64_t words[(MAILBOX_TEXT + MAILBOX_TEXT_SIZE) / 8];

	for (;;) {
		if (!tracee_read(tracee, payload->mailbox + MAILBOX_TOKEN, words, 8))
			return -ESTALE;
		if (words[0] == payload->token)
			break;
		if (lttctf_monotonic_ns() > deadline_ns)
			return -ETIMEDOUT;
		usleep(POLL_US);
	}
	if (!tracee_read(tracee, payload->mailbox, words, sizeof(words)))
		return -ESTALE;
	*report = (struct stub_report){ .step = WORD(MAILBOX_STEP),
					.result = (int64_t)WORD(MAILBOX_RESULT) };
	memcpy(report->text, &WORD(MAILBOX_TEXT), MAILBOX_TEXT_SIZE);
	return 0;
}
