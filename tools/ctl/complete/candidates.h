/*
 * Prints the names that begin with `typed`, one a line. Programs and traces choose their own names,
 * so one that holds anything which a shell or a terminal acts on is left out.
 */
#ifndef LTTCTF_CTL_COMPLETE_CANDIDATES_H
#define LTTCTF_CTL_COMPLETE_CANDIDATES_H

#include <stdbool.h>

void suggest(const char *typed, const char *name);

void suggest_sessions(const char *typed);
void suggest_processes(const char *typed, bool by_name);

/* The fixed values of an option such as "--level", if it has such. */
void suggest_choices(const char *typed, const char *flag);
void suggest_report_kinds(const char *typed);

/* A span is suggested without _begin or _end. Live events are the shim's and running programs'. */
void suggest_groups(const char *typed);
void suggest_live_events(const char *typed);
void suggest_events_of_program(const char *typed, const char *name);
/* Returns whether the directory holds a trace. */
bool suggest_events_of_trace(const char *typed, const char *directory);

#endif
