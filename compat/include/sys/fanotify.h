/* What fanotify gained from Linux 5.1 to 5.15. */
#ifndef LTTCTF_COMPAT_FANOTIFY_H
#define LTTCTF_COMPAT_FANOTIFY_H

#include_next <sys/fanotify.h>

#ifndef FAN_REPORT_FID
#define FAN_MOVED_TO 0x80

struct fanotify_event_info_header {
	__u8 info_type;
	__u8 pad;
	__u16 len;
};

struct fanotify_event_info_fid {
	struct fanotify_event_info_header hdr;
	__kernel_fsid_t fsid;
	unsigned char handle[];
};
#endif

#ifndef FAN_REPORT_DFID_NAME
#define FAN_REPORT_DFID_NAME 0xc00
#define FAN_EVENT_INFO_TYPE_DFID_NAME 2
#endif

#ifndef FAN_REPORT_PIDFD
#define FAN_REPORT_PIDFD 0x80
#define FAN_EVENT_INFO_TYPE_PIDFD 4

struct fanotify_event_info_pidfd {
	struct fanotify_event_info_header hdr;
	__s32 pidfd;
};
#endif

#endif
