# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# Says what the figures were measured on.

describe_machine() {
	local processor system tool
	processor=$(lscpu | sed -n '/^Model name:/ { s/^[^:]*: *//p; q }')
	system=$(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' /etc/os-release)
	echo "- Machine: $processor, $(nproc) CPUs," \
		"$(awk '/^MemTotal/ { printf "%.0f GiB", $2 / 2^20 }' /proc/meminfo)," \
		"clock source $(</sys/devices/system/clocksource/clocksource0/current_clocksource)," \
		"traces on $(df --output=fstype "$scratch" | tail -n 1)"
	echo "- System: $system, $(uname -srm), $(getconf GNU_LIBC_VERSION)"
	echo "- Compiler: $(${CC:-cc} --version | sed -n 1p), \`${CFLAGS:-}\`"
	echo "- Load average at the end: $(cut -d ' ' -f 1 /proc/loadavg)"
	for tool in "${!missing_package[@]}"; do
		# Some are features of the kernel.
		if [[ -z ${missing_package[$tool]} ]] && command -v "${tool,,}" >/dev/null; then
			echo "- $("${tool,,}" --version | sed -n 1p)"
		fi
	done
}
