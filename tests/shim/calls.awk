# Turns babeltrace2's text into a line for each outermost call of the first thread:
#   name field=value ...                    one event
#   name(field=value ...) field=value ...   a span, with what happened inside it in braces
function fields(line) {
	sub(/^[^{]*\{[^}]*\}, \{ ?/, "", line)
	sub(/ ?\}$/, "", line)
	gsub(/\[[0-9]+\] = /, "", line)
	gsub(/ = /, "=", line)
	gsub(/, /, " ", line)
	gsub(/"/, "'", line)
	return line
}

match($0, / libc:[a-z_0-9]+: \{ tid = [0-9]+/) {
	split(substr($0, RSTART + 6, RLENGTH - 6), words, /[: ]+/)
	name = words[1]
	if (!tid)
		tid = words[5]
	if (words[5] != tid)
		next
	text = fields($0)
	if (sub(/_begin$/, "", name)) {
		printf "%s%s(%s)", depth ? " {" : "", name, text
		open[++depth] = name
		next
	}
	if (depth && name == open[depth] "_end")
		depth--
	else
		printf "%s%s", depth ? " {" : "", name
	printf "%s%s", text == "" ? "" : " " text, depth ? "}" : "\n"
}
