/* Room for a text that is too large for the stack of a traced call. It is safe in signal handlers.
 */
#ifndef LTTCTF_PRELOAD_BASE_SCRATCH_H
#define LTTCTF_PRELOAD_BASE_SCRATCH_H

#define SCRATCH_SIZE 2048

/* Returns NULL if there is no memory. */
void *scratch_take(void);

/* Takes NULL too. */
void scratch_release(void *scratch);

#endif
