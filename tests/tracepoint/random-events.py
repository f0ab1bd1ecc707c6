"""Usage: random-events.py LIBRARY SEED

Declares and records events of random types. Writes what babeltrace2 and
`lttctf print --json` should show to ./expected and ./expected.json.
"""
import ctypes as c
import json
import random
import sys

STRING, BITS, ENUM, ARRAY, SEQUENCE, TEXT, STRUCT, VARIANT = 4, *range(16, 23)
INTEGERS = {
    0x20: c.c_uint8, 0x21: c.c_uint16, 0x22: c.c_uint32, 0x23: c.c_uint64,
    0x24: c.c_int8, 0x25: c.c_int16, 0x26: c.c_int32, 0x27: c.c_int64,
}


class Label(c.Structure):
    _fields_ = [("name", c.c_char_p), ("low", c.c_int64), ("high", c.c_int64)]


class Spec(c.Structure):
    _fields_ = [("name", c.c_char_p), ("type", c.c_uint32),
                ("element", c.c_uint32), ("count", c.c_uint64),
                ("labels", c.POINTER(Label))]


def number(code, bits=64):
    bits = min(bits, 8 * c.sizeof(INTEGERS[code]))
    low = -(1 << bits - 1) if code & 4 else 0
    high = low + (1 << bits) - 1
    return random.choice([low, high, random.randint(low, high)])


def word():
    return "".join(random.choices("abcxyz", k=random.randint(1, 12)))


def braces(shown):
    return "{ %s }" % ", ".join("%s = %s" % pair for pair in shown)


class Field:
    def __init__(self, name, depth):
        self.name = name
        self.integer = random.choice(list(INTEGERS))
        self.type = random.choice(
            [self.integer, STRING, BITS, BITS, BITS, ENUM, ARRAY, SEQUENCE,
             TEXT] + [STRUCT, VARIANT] * (depth < 3))
        self.element = self.integer
        self.count = {BITS: random.randint(1, 64), ENUM: 1, SEQUENCE: 0}.get(
            self.type, random.randint(1, 3))
        self.range = sorted([number(self.integer), number(self.integer)])
        self.held = []
        if self.type in (self.integer, STRING, TEXT):
            self.element = self.count = 0
        elif self.type in (ARRAY, SEQUENCE) and random.random() < 0.3:
            self.element = STRING
        elif self.type in (STRUCT, VARIANT):
            self.element *= self.type == VARIANT
            self.held = make_fields(self.count, depth + 1)

    def specs(self):
        labels = None
        if self.type == ENUM:
            labels = c.pointer(Label(b"within", *self.range))
        yield Spec(self.name.encode(), self.type, self.element, self.count,
                   labels)
        for field in self.held:
            yield from field.specs()

    def draw(self, values):
        """Adds its values, and returns [(name, as text, as JSON)]."""
        if self.type == STRUCT:
            values.append((0, 0))
            return [(self.name, *structure(draw_all(self.held, values)))]
        if self.type == VARIANT:
            return self.draw_variant(values)
        if self.type in (ARRAY, SEQUENCE):
            return self.draw_list(values)
        if self.type in (STRING, TEXT):
            text = word()
            values.append((c.create_string_buffer(text.encode()), len(text)))
            return self.length(len(text)) + [(self.name, '"%s"' % text, text)]
        is_packed = self.type == BITS and random.random() < 0.95
        value = number(self.integer, self.count if is_packed else 64)
        values.append((value, 0))
        if self.type != ENUM:
            return [(self.name, str(value), value)]
        within = self.range[0] <= value <= self.range[1]
        return [(self.name, *labelled(value, "within" if within else None))]

    def length(self, count):
        if self.type not in (SEQUENCE, TEXT):
            return []
        return [(self.name + "_length", str(count), count)]

    def draw_list(self, values):
        count = self.count or random.randint(0, 4)
        if self.element == STRING:
            items = [word() for _ in range(count)]
            array = (c.c_char_p * count)(*(item.encode() for item in items))
        else:
            items = [number(self.element) for _ in range(count)]
            array = (INTEGERS[self.element] * count)(*items)
        values.append((array, count))
        text = ",".join(" [%d] = %s" % (i, json.dumps(item))
                        for i, item in enumerate(items))
        return self.length(count) + [(self.name, "[%s ]" % text, items)]

    def draw_variant(self, values):
        tag = random.choice([*range(self.count), number(self.element)])
        values.append((tag, 0))
        options = [field.draw(values) for field in self.held]
        name, text, value = "none", "{ }", {}
        if 0 <= tag < self.count:
            name, text, value = options[tag][-1]
            if len(options[tag]) > 1:
                text, value = structure(options[tag])
        return [(self.name + "_tag", *labelled(tag, name)),
                (self.name, "{ %s }" % text, {name: value})]


def labelled(value, label):
    text = '"%s"' % label if label else "<unknown>"
    return ("( %s : container = %d )" % (text, value),
            {"value": value, "label": label})


def make_fields(count, depth):
    return [Field("f%d" % i, depth) for i in range(count)]


def draw_all(fields, values):
    return [shown for field in fields for shown in field.draw(values)]


def structure(shown):
    return (braces((name, text) for name, text, _ in shown),
            {name: value for name, _, value in shown})


def record(library, tracepoint, fields):
    values = []
    text, value = structure(draw_all(fields, values))
    words = [part if isinstance(part, int) else c.addressof(part)
             for pair in values for part in pair]
    assert library.lttctf_record(tracepoint, (c.c_uint64 * len(words))(*words),
                                 c.c_size_t(len(values))) == 0
    return text, json.dumps(value, separators=(",", ":"))


def main():
    library = c.CDLL(sys.argv[1])
    random.seed(int(sys.argv[2]))
    with open("expected", "w") as texts, open("expected.json", "w") as lines:
        for index in range(300):
            fields = make_fields(random.randint(1, 8), 0)
            specs = [spec for field in fields for spec in field.specs()]
            name = "t:e%d" % index
            tracepoint = c.c_void_p()
            failure = library.lttctf_declare(
                c.byref(tracepoint), name.encode(), 7,
                (Spec * len(specs))(*specs), c.c_size_t(len(specs)))
            assert bool(failure) == (len(specs) > 32)
            for _ in range(0 if failure else 8):
                text, line = record(library, tracepoint, fields)
                print(name, text, file=texts)
                print(name, line, file=lines)


main()
