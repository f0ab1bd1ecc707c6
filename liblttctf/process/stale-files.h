/* Where no daemon ever runs, starting processes clean up after dead ones. */
#ifndef LTTCTF_PROCESS_STALE_FILES_H
#define LTTCTF_PROCESS_STALE_FILES_H

/* Removes some of the files that dead processes left with no events in them. */
void lttctf_remove_stale_files(int rundir);

#endif
