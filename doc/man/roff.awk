# Turns the manual's Markdown into the body of a man page. A table becomes a list.

# Not by gsub(), since awks differ on backslashes in its replacement.
function replace(text, old, new,    out, at) {
	while ((at = index(text, old))) {
		out = out substr(text, 1, at - 1) new
		text = substr(text, at + length(old))
	}
	return out text
}

function escape(text) {
	text = replace(replace(text, "\\", "\\e"), "-", "\\-")
	text = replace(replace(text, "'", "\\(aq"), "^", "\\(ha")
	gsub(/…/, "...", text)
	return text ~ /^\./ ? "\\&" text : text
}

function prose(text,    parts, count, i, out) {
	gsub(/\]\([^)]*\)/, "\001", text)
	while (match(text, /\[[^[\001]*\001/))
		text = substr(text, 1, RSTART - 1) substr(text, RSTART + 1, RLENGTH - 2) \
			substr(text, RSTART + RLENGTH)
	count = split(escape(text), parts, "`")
	for (i = 1; i <= count; i++)
		out = out (i % 2 ? parts[i] : "\\fB" parts[i] "\\fR")
	return out
}

function row(line,    cells, count, i) {
	count = split(substr(line, 3), cells, / \|/) - 1
	for (i = 1; i <= count; i++) {
		sub(/^ /, "", cells[i])
		gsub(/\\\|/, "|", cells[i])
	}
	if (!rows++) {
		for (i = 1; i <= count; i++)
			titles[i] = cells[i]
		return
	}
	print ".TP\n" prose(cells[1])
	for (i = 2; i <= count && cells[i] != ""; i++)
		print (i > 2 ? ".br\n" : "") prose((count > 2 ? titles[i] ": " : "") cells[i])
}

/^```/ { print (is_code = !is_code) ? ".IP\n.EX" : ".EE"; is_heading = 0; is_new_paragraph = 1; next }
is_code { gsub(/\t/, "    "); print escape($0); next }
/^\|-/ { next }
/^\|/ { row($0); is_heading = 0; next }
{ rows = 0 }
/^# / { print ".SH DESCRIPTION"; is_heading = 1; next }
/^## / { print ".SH " escape(toupper(substr($0, 4))); is_heading = 1; next }
/^### / { print ".SS " escape(substr($0, 5)); is_heading = 1; next }
!NF { is_new_paragraph = 1; next }
/^- / { print ".IP \\(bu 2"; $0 = substr($0, 3); is_new_paragraph = 0 }
{
	if (is_new_paragraph && !is_heading)
		print ".PP"
	is_new_paragraph = is_heading = 0
	sub(/^ +/, "")
	print prose($0)
}
