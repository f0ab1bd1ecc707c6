#!/usr/bin/env bats
# The HTML export, in headless Chromium.

load report

# browse STEP...: exports ./trace, and sets $lines to what the steps print.
browse() {
	need_command chromium
	"$LTTCTF" export trace -o page.html
	run -0 python3 "$SOURCE/tests/report/browser.py" page.html "$@"
}

text_of() {
	echo "element('$1').textContent.replaceAll(String.fromCharCode(10), ' | ')"
}

# How many of the timeline's pixels have this colour.
pixels() {
	echo "(c => new Uint32Array(c.getContext('2d').getImageData(0, 0, c.width, c.height).data.buffer)
		.filter(pixel => pixel === 0xff${1:4:2}${1:2:2}${1:0:2}).length)(element('timeline'))"
}

@test "the timeline zooms and moves, the flame graph widens, and the tables are there" {
	compile_server -finstrument-functions
	record -e '@functions,app:*' -- ./server
	browse "$(text_of range)" hover:700,40 "$(text_of tip)" wheel:700,40 "$(text_of range)" \
		'(before = d3.zoomTransform(element("timeline")).x, null)' drag:700,40,600 \
		'Math.round(before - d3.zoomTransform(element("timeline")).x)' \
		'element("zoom-reset").click()' "$(text_of range)" "$(text_of folded)" \
		'(frame = () => [...element("flame").children].find(box => box.textContent.startsWith("parse")), frame().click(), frame().style.width)' \
		'[...element("tabs").children].find(tab => tab.textContent === "calls").click()' 'element("report").querySelector("tr + tr").innerText.split("\t").slice(2).join()' \
		"$(text_of d3-licence)" double:700,56 "$(text_of range)"
	assert_matches "${lines[1]}" '^main \| at \+.*, for '
	[[ ${lines[2]} != "${lines[0]}" ]]
	assert_equal "${lines[3]}" 100
	assert_equal "${lines[4]}" "${lines[0]}"
	assert_contains "${lines[5]}" 'Nothing was folded.'
	assert_equal "${lines[6]} ${lines[7]}" '100% 1,main'
	assert_contains "${lines[8]}" 'Mike Bostock'
	[[ ${lines[9]} != "${lines[0]}" ]]
}

@test "losses are marked and the memory curve is drawn, and a program's text stays text" {
	compile heap heap.c
	attack='</script><img src=x onerror=alert(1)><!--'
	record --flight --buffer-size 16k --stacks -e @memory -- ./heap "$attack" 20000
	browse "$(pixels d1242f) > 0" "$(pixels 54aeff) > 0" "$(text_of warnings)" "$(text_of title)" 'document.images.length'
	assert_equal "${lines[0]} ${lines[1]} ${lines[4]}" 'True True 0'
	assert_contains "${lines[2]}" 'this is partial'
	assert_contains "${lines[3]}" "$attack"
}

@test "requests and counters have lanes, and arrows lead through a request's stages" {
	compile_with_runtime requests requests.c
	record -e 'app:*' -- ./requests handoff
	browse 'data.lanes.filter(lane => lane.kind !== "thread").map(lane => lane.kind + " " + text(lane.name).split(" ")[0]).join()' \
		'data.marks.filter(mark => data.lanes[mark[1]].kind === "requests").map(mark => mark[2]).sort().join()' \
		'(lines = 0, CanvasRenderingContext2D.prototype.lineTo = () => lines++, element("zoom-reset").click(), lines >= 6)'
	assert_equal "${lines[*]}" 'requests app:request 0,1,2 True'
	record -e app:depth -- ./requests counters
	browse 'data.lanes[0].kind + " " + Math.max(...data.lanes[0].activity.periods.map(period => period[1]))' "$(pixels 54aeff) > 0"
	assert_equal "${lines[*]}" 'counter 10 True'
}

@test "a flood of threads, spans and long texts stays under 10 MB, and is said to be folded" {
	compile_with_runtime flood flood.c
	record -e 'app:*' -- ./flood
	browse "$(text_of folded)" 'data.marks.filter(mark => mark[0] === 0).length + data.foldedMarks[1]'
	(($(stat -c %s page.html) < 10000000))
	assert_matches "${lines[0]}" 'Folded .* shorter spans, .* single events, .* quieter threads, .* texts'
	assert_equal "${lines[1]}" 110000
}
