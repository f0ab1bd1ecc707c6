"""Prints each test of a JUnit file with its outcome, one a line and in the order of their names."""
import sys
from xml.etree import ElementTree

lines = []
for case in ElementTree.parse(sys.argv[1]).iter("testcase"):
    marks = [child.tag for child in case if not child.tag.startswith("system-")]
    lines.append(f"{case.get('name')} {','.join(marks) or 'passed'}")
print("\n".join(sorted(lines)))
