"""Usage: random_trace.py SEED DIR [--beyond-babeltrace]

Writes a trace of random types and values, straight from the specification and with none of
lttctf's code, and prints its events as `lttctf print --json` should.
"""
import json
import os
import random
import struct
import sys


class Bits:
    """A packet under construction."""

    def __init__(self):
        self.data = bytearray()
        self.at = 0

    def move(self, at):
        self.at = at
        self.data.extend(bytes((at + 7) // 8 - len(self.data)))

    def align(self, bits):
        self.move(-(-self.at // bits) * bits)

    def put(self, value, size, order):
        start = self.at
        self.move(start + size)
        for i in range(size):
            at = start + i
            if order == "le":
                self.data[at // 8] |= (value >> i & 1) << at % 8
            else:
                self.data[at // 8] |= (value >> size - 1 - i & 1) << 7 - at % 8


class Type:
    align = 1
    suffix = ""  # what follows the field's name


class Integer(Type):
    def __init__(self, maker, size=None, signed=None):
        rng = self.rng = maker.rng
        sizes = [8, 16, 32, 64, rng.randint(1, 64), rng.randint(1, 64)]
        self.size = size or rng.choice(sizes + [rng.randint(65, 200)] * maker.goes_beyond)
        self.signed = rng.random() < 0.4 if signed is None else signed
        self.align = rng.choice([1, 1, 2, 8, 8, 8, 16, 32, 64])
        # Two byte orders cannot share a byte.
        fills_bytes = self.align >= 8 and self.size % 8 == 0
        self.order = rng.choice(["le", "be"]) if fills_bytes else maker.order
        order = "native" if self.order == maker.order and rng.random() < 0.5 else self.order
        self.tsdl = (
            f"integer {{ size = {self.size}; align = {self.align}; byte_order = {order}; "
            f"signed = {str(self.signed).lower()}; base = {rng.choice(['2', 'o', 'dec', 'x'])}; }}"
        )
        self.lowest = -(1 << self.size - 1) if self.signed else 0
        self.highest = self.lowest + (1 << self.size) - 1

    def choose(self):
        return self.rng.choice([self.lowest, self.highest, 0] +
                               [self.rng.randint(self.lowest, self.highest)] * 3)

    def write(self, bits, scopes):
        value = self.choose()
        bits.align(self.align)
        bits.put(value, self.size, self.order)
        return value if self.size <= 64 else hex(value % (1 << self.size))


class Length(Integer):
    def __init__(self, maker):
        super().__init__(maker, maker.rng.choice([3, 8, 32]), False)

    def choose(self):
        return self.rng.randint(0, 4)


class Enumeration(Integer):
    def __init__(self, maker, labels):
        super().__init__(maker, maker.rng.choice([5, 8, 13, 64]))
        step = (self.highest - self.lowest) // len(labels)
        lows = range(self.lowest, self.highest, step)
        self.ranges = [(label, low, low + self.rng.randrange(step))
                       for label, low in zip(labels, lows)]
        ranges = ", ".join(f"{label} = {low} ... {high}" for label, low, high in self.ranges)
        self.tsdl = f"enum : {self.tsdl} {{ {ranges} }}"

    def choose(self):
        self.label, low, high = self.rng.choice(self.ranges)
        return self.rng.choice([low, high, self.rng.randint(low, high)])

    def write(self, bits, scopes):
        return {"value": super().write(bits, scopes), "label": self.label}


class Float(Type):
    def __init__(self, maker):
        self.rng, self.order = maker.rng, maker.order
        formats = [("f", 8, 24), ("d", 11, 53)] + [("e", 5, 11)] * maker.goes_beyond
        self.code, exponent, mantissa = self.rng.choice(formats)
        self.size = exponent + mantissa
        self.align = self.rng.choice([1, 8, 32])
        self.tsdl = (f"floating_point {{ exp_dig = {exponent}; mant_dig = {mantissa}; "
                     f"align = {self.align}; }}")

    def write(self, bits, scopes):
        raw = self.rng.choice([self.rng.randbytes(self.size // 8),
                               struct.pack("<" + self.code, self.rng.randint(-999, 999) / 8)])
        bits.align(self.align)
        bits.put(int.from_bytes(raw, "little"), self.size, self.order)
        return struct.unpack("<" + self.code, raw)[0]


class String(Type):
    align = 8
    tsdl = "string"

    def __init__(self, maker):
        self.rng = maker.rng

    def write(self, bits, scopes):
        text = "".join(self.rng.choices('ab "\\\n\x1b\x7f\x85é→😀', k=self.rng.randint(0, 9)))
        bits.align(8)
        for byte in text.encode() + b"\0":
            bits.put(byte, 8, "le")
        return text


def look_up(scopes, name):
    return next(scope[name] for scope in reversed(scopes) if name in scope)


class Array(Type):
    def __init__(self, element, length, path=None):
        self.element, self.length = element, length
        self.align, self.tsdl = element.align, element.tsdl
        self.suffix = f"[{path or length}]{element.suffix}"

    def write(self, bits, scopes):
        count = self.length if isinstance(self.length, int) else look_up(scopes, self.length)
        bits.align(self.align)
        return [self.element.write(bits, scopes) for _ in range(count)]


def declare(fields):
    return " ".join(f"{kind.tsdl} {name}{kind.suffix};" for name, kind in fields.items())


class Structure(Type):
    def __init__(self, fields, least_align):
        self.fields = fields
        self.align = max([least_align] + [kind.align for kind in fields.values()])
        self.tsdl = f"struct {{ {declare(fields)} }} align({least_align})"

    def write(self, bits, scopes):
        values = {}
        bits.align(self.align)
        for name, kind in self.fields.items():
            values[name] = kind.write(bits, scopes + [values])
        return {name.removeprefix("_"): value for name, value in values.items()}


class Variant(Type):
    def __init__(self, tag, options):
        self.tag, self.options = tag, options
        self.tsdl = f"variant <{tag}> {{ {declare(options)} }}"

    def write(self, bits, scopes):
        label = look_up(scopes, self.tag)["label"]
        return {label: self.options[label].write(bits, scopes)}


class Maker:
    def __init__(self, seed, goes_beyond):
        self.rng = random.Random(seed)
        self.goes_beyond = goes_beyond
        self.order = self.rng.choice(["le", "be"])
        self.aliases = []
        self.names = 0

    def name(self):
        self.names += 1
        return f"{self.rng.choice(['', '_'])}f{self.names}"

    def basic(self):
        kind = self.rng.choice([Integer, Integer, Integer, Float, String])(self)
        if self.rng.random() < 0.3:
            name = f"type{len(self.aliases)}"
            self.aliases.append(self.rng.choice([f"typealias {kind.tsdl} := {name};",
                                                 f"typedef {kind.tsdl} {name};"]))
            kind.tsdl = name
        return kind

    def any(self, depth, known):
        """`known` has the earlier fields that may be a length or a tag."""
        roll = self.rng.random() if depth < 3 else 1
        name, earlier = self.rng.choice(known) if known else (None, None)
        if roll < 0.15:
            return self.structure(depth + 1, known)
        if roll < 0.3:
            return Array(self.any(depth + 1, known), self.rng.randint(0, 3))
        if roll < 0.6 and isinstance(earlier, Length):
            return Array(self.any(depth + 1, known), name)
        if roll < 0.6 and earlier:
            return Variant(name, {label: self.any(depth + 1, known)
                                  for label, _, _ in earlier.ranges})
        return self.basic()

    def structure(self, depth, known):
        fields = {}
        for _ in range(self.rng.randint(1, 6)):
            name, roll = self.name(), self.rng.random()
            if roll < 0.3:
                labels = ["A", "B", "C"][:self.rng.randint(1, 3)]
                fields[name] = Length(self) if roll < 0.15 else Enumeration(self, labels)
                known = known + [(name, fields[name])]
            else:
                fields[name] = self.any(depth, known)
        return Structure(fields, self.rng.choice([1, 1, 8, 64]))


METADATA = """/* CTF 1.8 */
typealias integer {{ size = 32; }} := u32;
typealias integer {{ size = 64; }} := u64;
trace {{ major = 1; minor = 8; byte_order = {order}; packet.header := struct {{ u32 magic; }}; }};
clock {{ name = tick; freq = 1000000000; offset_s = 1000; offset = 7; }};
{aliases}
stream {{
    packet.context := struct {{
        u64 content_size;
        u64 packet_size;
        integer {{ size = 64; map = clock.tick.value; }} timestamp_begin;
        integer {{ size = 64; map = clock.tick.value; }} timestamp_end;
    }};
    event.header := struct {{
        integer {{ size = 3; }} id;
        integer {{ size = {time_bits}; align = 1; map = clock.tick.value; }} timestamp;
    }} align(8);
}};
"""
HEAD_BITS = 32 + 4 * 64


def make(seed, directory, goes_beyond=False):
    """Returns the events."""
    maker = Maker(seed, goes_beyond)
    rng, order = maker.rng, maker.order
    classes = [maker.structure(0, []) for _ in range(4)]
    time_bits = rng.choice([9, 13, 29, 61])
    text = METADATA.format(order=order, aliases="\n".join(maker.aliases), time_bits=time_bits)
    for number, kind in enumerate(classes):
        text += f"event {{ name = e{number}; id = {number}; fields := {kind.tsdl}; }};\n"

    events, stream, time = [], b"", rng.randrange(1 << 40)
    for _ in range(3):
        bits, head, begin = Bits(), Bits(), time
        bits.move(HEAD_BITS)
        for _ in range(rng.randint(1, 6)):
            number = rng.randrange(len(classes))
            time += rng.randrange(1 << min(time_bits, 34))
            bits.align(8)
            bits.put(number, 3, order)
            bits.put(time, time_bits, order)
            events.append({"time_ns": 1000 * 10**9 + 7 + time, "name": f"e{number}",
                           "fields": classes[number].write(bits, [])})
        content = bits.at
        bits.align(rng.choice([8, 64, 512]))
        head.put(0xC1FC1FC1, 32, order)
        for number in content, bits.at, begin, time:
            head.put(number, 64, order)
        stream += head.data + bits.data[HEAD_BITS // 8:]

    os.makedirs(directory)
    with open(f"{directory}/metadata", "w", encoding="utf-8") as file:
        file.write(text)
    with open(f"{directory}/stream", "wb") as file:
        file.write(stream)
    return events


if __name__ == "__main__":
    for event in make(int(sys.argv[1]), sys.argv[2], len(sys.argv) > 3):
        print(json.dumps(event))
