# Completion of lttctf for bash. `lttctf --complete` knows the names, and none is ever expanded here.

_lttctf() {
	local answer name

	mapfile -t answer < <(command lttctf --complete "${COMP_LINE:0:COMP_POINT}" \
		"${COMP_LINE:COMP_POINT}" 2>/dev/null)
	COMPREPLY=()
	case ${answer[0]-} in
	files) compopt -o default ;;
	directories) compopt -o plusdirs ;;
	programs)
		compopt -o filenames
		mapfile -t COMPREPLY < <(compgen -c -- "$2")
		;;
	esac
	# Readline replaces $2, which starts after a colon or a quote rather than where the name does.
	for name in "${answer[@]:2}"; do
		COMPREPLY+=("$2${name#"${answer[1]}"}")
	done
}

complete -F _lttctf lttctf
