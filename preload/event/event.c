#include "preload/event/event.h"

LTTCTF_THREAD_LOCAL bool event_is_muted;
