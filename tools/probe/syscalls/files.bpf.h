/* Says what a descriptor leads to. By the time that the probe looked in /proc, it might not. */
#ifndef LTTCTF_PROBE_SYSCALLS_FILES_BPF_H
#define LTTCTF_PROBE_SYSCALLS_FILES_BPF_H

#include <linux/magic.h>

#include "tools/probe/syscalls/output.bpf.h"

#define MAX_PATH_STEPS 64
#define NAME_SIZE 256
#define CURRENT_DIRECTORY (-100)

enum { FAMILY_UNIX = 1, FAMILY_INET = 2, FAMILY_INET6 = 10 };
enum { STATE_LISTENING = 10 };

static __always_inline struct file *file_of(struct task_struct *task, __u32 fd)
{
	struct fdtable *table = task->files->fdt;
	struct file *file = NULL;

	if (fd < table->max_fds)
		bpf_probe_read_kernel(&file, sizeof(file), table->fd + fd);
	return file;
}

/* The kernel soon uses an address again, but not with the same inode number. It is never 0. */
static __always_inline __u32 identity_of(const struct dentry *dentry)
{
	__u64 inode = BPF_CORE_READ(dentry, d_inode, i_ino);

	return (((__u64)dentry + (inode << 40) + inode) * 0x9e3779b97f4a7c15 >> 32) | 1;
}

CHECKED_ONCE int add_name(__u32 key, __u64 dentry)
{
	const void *name = BPF_CORE_READ((struct dentry *)dentry, d_name.name);
	struct draft *draft = get_draft(key);
	long size;

	if (!draft)
		return 0;
	size = bpf_probe_read_kernel_str(&draft->bytes[at_most(draft->size, DRAFT_ROOM)], NAME_SIZE,
					 name);
	draft->size += size > 0 ? size : 0;
	return 0;
}

/* Returns whether it has come to the process's root. */
CHECKED_ONCE int add_path(__u32 key, __u64 first_mount, __u64 first_dentry)
{
	const struct fs_struct *view = bpf_get_current_task_btf()->fs;
	__u64 offset =
		__builtin_preserve_field_info(((struct mount *)0)->mnt, BPF_FIELD_BYTE_OFFSET);
	const struct mount *mount = (void *)(first_mount - offset);
	const struct dentry *dentry = (void *)first_dentry;

	for (int i = 0; i < MAX_PATH_STEPS; i++) {
		const struct dentry *parent = BPF_CORE_READ(dentry, d_parent);
		const struct mount *above = BPF_CORE_READ(mount, mnt_parent);

		if (dentry == BPF_CORE_READ(view, root.dentry) &&
		    (__u64)mount + offset == (__u64)BPF_CORE_READ(view, root.mnt))
			return true;
		if (dentry != BPF_CORE_READ(mount, mnt.mnt_root)) {
			add_name(key, (__u64)dentry);
			if (parent == dentry)
				return true;
			dentry = parent;
		} else if (above == mount) {
			return true;
		} else {
			dentry = BPF_CORE_READ(mount, mnt_mountpoint);
			mount = above;
		}
	}
	return false;
}

static __always_inline void get_unix_address(struct wire_address *to, const struct unix_sock *end)
{
	const struct unix_address *address = BPF_CORE_READ(end, addr);

	to->family = FAMILY_UNIX;
	to->size = address ? BPF_CORE_READ(address, len) : sizeof(to->family);
	if (address)
		bpf_core_read(&to->family, at_most(to->size, sizeof(to->rest)), &address->name);
}

/* The port is in the network's order. */
static __always_inline void get_inet_address(struct wire_address *to, __u16 family, __u16 port,
					     const void *ipv4, const void *ipv6)
{
	to->family = family;
	to->size = family == FAMILY_INET ? 16 : 28;
	*(__u16 *)to->rest = port;
	if (family == FAMILY_INET)
		bpf_probe_read_kernel(&to->rest[2], 4, ipv4);
	else
		bpf_probe_read_kernel(&to->rest[6], 16, ipv6);
}

static __always_inline void describe_socket(struct wire_file *to, const struct file *file)
{
	const struct socket *socket = BPF_CORE_READ(file, private_data);
	const struct sock *end = BPF_CORE_READ(socket, sk);
	const struct sock_common *common = &end->__sk_common;
	bool has_ipv6 = bpf_core_field_exists(common->skc_v6_daddr);
	__u16 port = BPF_CORE_READ(common, skc_dport);

	to->family = BPF_CORE_READ(common, skc_family);
	to->type = BPF_CORE_READ(end, sk_type);
	to->protocol = BPF_CORE_READ(end, sk_protocol);
	to->is_server = BPF_CORE_READ(common, skc_state) == STATE_LISTENING;
	if (to->family == FAMILY_UNIX) {
		const struct sock *peer = BPF_CORE_READ((struct unix_sock *)end, peer);

		get_unix_address(&to->local, (void *)end);
		if (peer)
			get_unix_address(&to->peer, (void *)peer);
		to->is_server |=
			to->peer.size == sizeof(to->family) && to->local.size > sizeof(to->family);
	} else if (to->family == FAMILY_INET || to->family == FAMILY_INET6) {
		/* An accepted socket has a copy of its listener's limit. */
		to->is_server |= BPF_CORE_READ(end, sk_max_ack_backlog) != 0;
		get_inet_address(
			&to->local, to->family, __builtin_bswap16(BPF_CORE_READ(common, skc_num)),
			&common->skc_rcv_saddr, has_ipv6 ? &common->skc_v6_rcv_saddr : NULL);
		if (port)
			get_inet_address(&to->peer, to->family, port, &common->skc_daddr,
					 has_ipv6 ? &common->skc_v6_daddr : NULL);
	}
}

/* Puts a WIRE_FILE in the draft. `file` is 0 for the working directory. */
CHECKED_ONCE int describe_file(__u32 key, __u64 file, __u64 dentry)
{
	const struct inode *inode = BPF_CORE_READ((struct dentry *)dentry, d_inode);
	const struct fs_struct *view = bpf_get_current_task_btf()->fs;
	const struct vfsmount *mount = file ? BPF_CORE_READ((struct file *)file, f_path.mnt) :
					      BPF_CORE_READ(view, pwd.mnt);
	struct draft *draft = get_draft(key);

	if (!draft)
		return 0;
	__builtin_memset(&draft->file, 0, sizeof(draft->file));
	draft->size = sizeof(draft->file);
	draft->file.inode = BPF_CORE_READ(inode, i_ino);
	draft->file.magic = BPF_CORE_READ(inode, i_sb, s_magic);
	if (draft->file.magic == SOCKFS_MAGIC)
		describe_socket(&draft->file, (struct file *)file);
	else
		draft->file.is_whole = add_path(key, (__u64)mount, dentry);
	draft->file.names_size = draft->size - sizeof(draft->file);
	return 0;
}

/* Returns its identity, or 0 if it is not open. It overwrites the draft. */
static __noinline __u32 tell_of_file(struct thread *thread, __u32 key, __s32 fd)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const struct file *file = fd == CURRENT_DIRECTORY ? NULL : file_of(task, fd);
	__u32 *known = &thread->files[at_most(wire_file_slot(fd), WIRE_FILE_SLOTS - 1)];
	const struct dentry *dentry;
	struct draft *draft;
	__u32 identity;

	if (!file && fd != CURRENT_DIRECTORY)
		return 0;
	dentry = file ? BPF_CORE_READ(file, f_path.dentry) : BPF_CORE_READ(task, fs, pwd.dentry);
	identity = identity_of(dentry);
	if (*known == identity || !(draft = get_draft(key)))
		return identity;
	describe_file(key, (__u64)file, (__u64)dentry);
	draft->file.fd = fd;
	draft->file.identity = identity;
	if (send_draft(thread, draft, WIRE_FILE, 0))
		*known = identity;
	return identity;
}

#endif
