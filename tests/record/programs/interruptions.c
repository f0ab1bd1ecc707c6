/* The steps in which a timer's signal lands at any instruction of a tracepoint. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "workload.h"

#define DELAY_US 20

static struct writer handler_writer;
static volatile sig_atomic_t signals_seen;
static sigjmp_buf landing;

static void emit_until_signal(void)
{
	static const struct itimerval once = { .it_value.tv_usec = DELAY_US };
	int seen = signals_seen;

	setitimer(ITIMER_REAL, &once, NULL);
	while (signals_seen == seen)
		emit_one(&main_writer);
}

static void emit_and_return(int signal_number)
{
	(void)signal_number;
	emit_one(&handler_writer);
	signals_seen++;
}

/* Prints how many events it emitted in all. */
void step_interrupt(long signals)
{
	handler_writer = new_writer();
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = emit_and_return }, NULL);
	while (signals_seen < signals)
		emit_until_signal();
	printf("%lu\n", (unsigned long)(main_writer.serial + handler_writer.serial));
}

static void emit_and_jump(int signal_number)
{
	emit_and_return(signal_number);
	siglongjmp(landing, 1);
}

/* Prints how many events it began. Each jump may abandon one. */
void step_jump(long jumps)
{
	handler_writer = new_writer();
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = emit_and_jump }, NULL);
	sigsetjmp(landing, 1);
	if (signals_seen < jumps)
		emit_until_signal();
	printf("%lu\n", (unsigned long)(main_writer.serial + handler_writer.serial));
}
