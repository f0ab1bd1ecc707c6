"""Usage: lttctf print --json TRACE | clock-error.py READINGS [LEAD...]

Prints how many test:clock events there are, and by how many microseconds the worst lies outside
the readings of the wall clock around it. An event has the first as a field, and READINGS has the
second, one a line. A LEAD such as 3:500 expects times to be 500 ns ahead from event 3 on.
"""
import json
import sys

with open(sys.argv[1]) as file:
    afters = [int(line) for line in file]
leads = dict(map(int, lead.split(":")) for lead in sys.argv[2:])
events = [event for event in map(json.loads, sys.stdin) if event.get("name") == "test:clock"]
if len(events) != len(afters):
    sys.exit(f"{len(events)} events for {len(afters)} readings")
lead = worst = 0
for number, (event, after) in enumerate(zip(events, afters)):
    lead = leads.get(number, lead)
    time = event["time_ns"] - lead
    worst = max(worst, event["fields"]["before"] - time, time - after)
print(len(events), -(-worst // 1000))
