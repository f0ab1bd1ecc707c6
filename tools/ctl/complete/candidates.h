/*
 * Prints the names that begin with `typed`, one a line. Programs and traces choose their own names,
 * so one that holds anything which a shell or a terminal acts on is left out.
 */
#ifndef LTTCTF_CTL_COMPLETE_CANDIDATES_H
#define LTTCTF_CTL_COMPLETE_CANDIDATES_H

#include "tools/common/command-spec.h"

void suggest(const char *typed, const char *name);
void suggest_and_free(const char *typed, char *name);

/* Spaces separate the choices. */
void suggest_choices(const char *typed, const char *choices);

/* Prints nothing for files and directories, which the shell adds, or for patterns. */
void suggest_names(const char *typed, enum completion completion);

/* A span is suggested without _begin or _end. Live events are the shim's and running programs'. */
void suggest_groups(const char *typed);
void suggest_live_events(const char *typed);
void suggest_events_of_program(const char *typed, const char *name);
/* Returns whether the directory holds a trace. */
bool suggest_events_of_trace(const char *typed, const char *directory);

#endif
