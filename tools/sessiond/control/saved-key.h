/*
 * Lets the next daemon tell whether a session's key file still holds the key of its trace. The
 * saved settings have a digest of the key. The key itself is stored nowhere but in the user's file.
 */
#ifndef LTTCTF_SESSIOND_CONTROL_SAVED_KEY_H
#define LTTCTF_SESSIOND_CONTROL_SAVED_KEY_H

#include "tools/protocol/session-options.h"

void saved_key_add(struct pairs *settings, const struct session_options *options);

/* Leaves settings that make a session whatever has become of the key file. */
void saved_key_remove(struct pairs *settings);

/* Reads the key file that the settings name, if any, into the options. */
enum key_state { KEY_IS_SAME, KEY_HAS_CHANGED, KEY_IS_MISSING };
enum key_state saved_key_load(const struct pairs *settings, struct session_options *options);

#endif
