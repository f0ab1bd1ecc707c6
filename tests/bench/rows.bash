# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# The list of rows, and their samples.

row_ids=()
declare -A row_label row_option row_command row_samples missing_package

# row ID LABEL [OPTION=VALUE]... -- COMMAND [ARG]...
# COMMAND takes one sample and leaves it in $result. The options:
#   floor=ID, peer=ID  the rows to compare with
#   tool=NAME          the peer that it runs, which has NAME_missing and may have NAME_prepare
#   name=NAME          what the table calls that peer, if not the same
#   unit=UNIT          ns unless given
# shellcheck disable=SC2034 # table.bash reads the labels
row() {
	local id=$1
	[[ ! -v row_label[$id] ]] || fail "the row $id is listed twice"
	row_ids+=("$id")
	row_label[$id]=$2
	shift 2
	while [[ $1 != -- ]]; do
		row_option[$id.${1%%=*}]=${1#*=}
		shift
	done
	shift
	row_command[$id]=${*@Q}
}

redis-server_missing() {
	command -v redis-server >/dev/null || echo redis-server
}

strace_missing() {
	command -v strace >/dev/null || echo strace
}

# Prints the Debian packages for lack of which a row is skipped.
packages_missing_for() {
	local tool=${row_option[$1.tool]:-}
	[[ -z $tool ]] || echo "${missing_package[$tool]}"
}

prepare_peers() {
	local id tool
	for id in "${row_ids[@]}"; do
		tool=${row_option[$id.tool]:-}
		[[ -n $tool && ! -v missing_package[$tool] ]] || continue
		missing_package[$tool]=$("${tool,,}_missing" | paste -sd ' ')
		if [[ -n ${missing_package[$tool]} ]]; then
			say "skipping $tool; on Debian, install ${missing_package[$tool]}"
		elif declare -F "${tool,,}_prepare" >/dev/null; then
			"${tool,,}_prepare"
		fi
	done
}

# One sample of each, so that a slow spell of the machine falls on all rows alike.
measure_each_row() {
	for current_row in "${row_ids[@]}"; do
		[[ -z $(packages_missing_for "$current_row") ]] || continue
		result=
		eval "${row_command[$current_row]}"
		[[ $result =~ ^-?[0-9] ]] || fail "it gave no figure"
		row_samples[$current_row]+=" $result"
	done
	current_row=
}

# difference ID BASE-ID: the command of a row that shows what one row above it adds to another.
difference() {
	result=$(awk "BEGIN { printf \"%.4f\", ${row_samples[$1]##* } - ${row_samples[$2]##* } }")
}
