# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# Turns the samples into a Markdown table.

# Prints a row's median, lowest and highest sample.
summarize() {
	# shellcheck disable=SC2086 # one sample a word
	printf '%s\n' ${row_samples[$1]} | sort -g | awk '{ sample[NR] = $1 } END {
		middle = (sample[int((NR + 1) / 2)] + sample[int(NR / 2) + 1]) / 2
		printf "%.4f %s %s\n", middle, sample[1], sample[NR] }'
}

# Three digits, and no exponent.
round() {
	awk -v n="$1" 'BEGIN { printf(n * n >= 1e4 ? "%.0f" : n * n >= 100 ? "%.1f" : "%.2f", n) }'
}

# ratio ID OTHER-ID: prints one median over the other.
ratio() {
	local above below
	read -r above _ < <(summarize "$1")
	read -r below _ < <(summarize "$2")
	awk "BEGIN { exit !($below > 0) }" || { echo '?' && return; }
	round "$(awk "BEGIN { print $above / $below }")"
}

print_row() {
	local id=$1 floor=${row_option[$1.floor]:-} peer=${row_option[$1.peer]:-}
	local missing median low high to_floor='' to_peer=''
	missing=$(packages_missing_for "$id")
	if [[ -n $missing ]]; then
		echo "| ${row_label[$id]} | skipped: needs $missing | | | |"
		return
	fi
	read -r median low high < <(summarize "$id")
	[[ -z $floor ]] || to_floor="$(ratio "$id" "$floor") × $floor"
	if [[ -n $peer && -v row_samples[$peer] ]]; then
		to_peer="$(ratio "$peer" "$id") (${row_option[$peer.name]:-${row_option[$peer.tool]}})"
	fi
	echo "| ${row_label[$id]} | $(round "$median") ${row_option[$id.unit]:-ns}" \
		"| $(round "$low") to $(round "$high") | $to_floor | $to_peer |"
}

print_table() {
	local id
	echo "| Work | Median of $repetitions | Range | Against the floor | Peer ÷ lttctf |"
	echo '|---|--:|--:|---|---|'
	for id in "${row_ids[@]}"; do
		print_row "$id"
	done
}
