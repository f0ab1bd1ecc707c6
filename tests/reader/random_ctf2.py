"""Usage: random_ctf2.py SEED DIR
Writes a CTF 2 trace of random field classes and values, bit by bit as the specification says.
Each maker below returns a class and a function that writes a value, and returns it as JSON has it.
"""
import json
import os
import random
import struct
import sys

LITTLE, BIG = "little-endian", "big-endian"
NAMES = ["a", "len", "_a", "int", "two words", "é", "x.y", "1st", "event", "a-b", "a_b", ""]


class Bits:
    def __init__(self):
        self.data, self.at = bytearray(), 0

    def align(self, alignment):
        self.at += -self.at % alignment
        self.data += bytes((self.at + 7) // 8 - len(self.data))

    def add_bytes(self, data):
        self.align(8)
        self.data += data
        self.at += 8 * len(data)

    def add_number(self, cls, value):
        if cls["type"].startswith("variable"):
            return self.add_leb128(value, "-signed" in cls["type"])
        length, is_big = cls["length"], cls["byte-order"] == BIG
        order = cls.get("bit-order", "last-to-first" if is_big else "first-to-last")
        self.align(cls.get("alignment", 1))
        for index in range(length)[::1 if order == "first-to-last" else -1]:
            self.data += bytes(self.at % 8 == 0)
            self.data[-1] |= (value >> index & 1) << (7 - self.at % 8 if is_big else self.at % 8)
            self.at += 1

    def add_leb128(self, value, is_signed):
        while value >> (7 - is_signed) not in (0, -1):
            self.add_bytes(bytes([value & 0x7f | 0x80]))
            value >>= 7
        self.add_bytes(bytes([value & 0x7f]))


def unsigned(length, *roles):
    cls = {"type": "variable-length-unsigned-integer"} if length is None else {
        "type": "fixed-length-unsigned-integer", "length": length, "byte-order": LITTLE,
        "alignment": 8}
    return cls | ({"roles": list(roles)} if roles else {})


def structure(members, **more):
    return {"type": "structure", **more,
            "member-classes": [{"name": name, "field-class": cls} for name, cls in members]}


def alignment_of(cls):
    inner = [member["field-class"] for member in cls.get("member-classes", [])]
    inner += [cls["element-field-class"]] if "element-field-class" in cls else []
    is_bytes = any(word in cls["type"] for word in ("variable", "string", "blob"))
    return max([cls.get("alignment", 1), cls.get("minimum-alignment", 1), 8 * is_bytes,
                *map(alignment_of, inner)])


class Key:
    """A length or a selector: where it is, and the value that it last had."""

    def __init__(self, kind, origin, path):
        self.kind, self.origin, self.path, self.value = kind, origin, path, None


class Generator:
    def __init__(self, seed, goes_beyond):
        self.random = random.Random(seed)
        self.goes_beyond = goes_beyond
        self.order = self.random.choice([LITTLE, BIG])
        self.origin = None

    def chance(self, probability):
        return self.random.random() < probability

    def bits(self, kind, lengths=(1, 3, 8, 8, 13, 16, 32, 57, 64)):
        # A byte may hold only one byte order, so the other one is for whole bytes.
        cls = {"type": f"fixed-length-{kind}", "length": self.random.choice(lengths),
               "byte-order": self.order, "alignment": self.random.choice([1, 1, 2, 8, 8, 32])}
        if cls["length"] % 8 == 0 and cls["alignment"] >= 8:
            cls["byte-order"] = self.random.choice([LITTLE, BIG])
        if self.chance(0.3):
            cls["bit-order"] = self.random.choice(["first-to-last", "last-to-first"])
        return cls

    def number(self, cls, pick, show=lambda value: value):
        def write(out):
            value = pick()
            out.add_number(cls, value)
            return show(value)
        return cls, write

    def any_bits(self, length):
        return self.random.getrandbits(self.random.choice([length, self.random.randint(1, length)]))

    def integer_class(self, is_signed, **lengths):
        kind = "signed-integer" if is_signed else "unsigned-integer"
        if self.chance(0.3):
            return {"type": f"variable-length-{kind}"}
        return self.bits(kind, **lengths)

    def integer(self, *_):
        is_signed = self.chance(0.5)
        cls = self.integer_class(is_signed)
        length = cls.get("length", 64)

        def pick():
            value = self.any_bits(length)
            return (~(value >> 1) if value & 1 else value >> 1) if is_signed else value

        def labelled(value):
            return {"value": value, "label": {0: "low", 1: "b c", 3: "low", 4: "low"}.get(value)}
        if length < 8 or self.chance(0.7):
            cls["preferred-display-base"] = self.random.choice([2, 8, 10, 16])
            return self.number(cls, pick)
        cls["mappings"] = {"low": [[0, 0], [3, 4]], "b c": [[1, 1]]}
        return self.number(cls, pick, labelled)

    def boolean(self, *_):
        cls = self.bits("boolean", [1, 8, 32, 64] + [65, 200] * self.goes_beyond)
        return self.number(
            cls, lambda: self.chance(0.5) << self.random.randrange(cls["length"]), bool)

    def bit_array(self, *_):
        cls = self.bits("bit-array", [5, 8, 64] + [65, 128, 131] * self.goes_beyond)
        return self.number(cls, lambda: self.any_bits(cls["length"]),
                           hex if cls["length"] > 64 else int)

    def bit_map(self, *_):
        cls = self.bits("bit-map", [8, 11]) | {"flags": {"A": [[0, 0]], "B": [[1, 2], [7, 7]]}}
        return self.number(cls, lambda: self.any_bits(cls["length"]), lambda value: {
            "value": value, "flags": ["A"] * (value & 1) + ["B"] * bool(value & 0x86)})

    def real(self, *_):
        cls = self.bits("floating-point-number", [32, 64] + [16, 128, 160] * self.goes_beyond)
        length = cls["length"]
        exponent = {16: 5, 32: 8, 64: 11, 128: 15, 160: 16}[length]
        fraction = length - 1 - exponent

        def write(out):
            sign, power, sixteenths = (self.random.randrange(count) for count in (2, 6, 16))
            biased = power + (1 << exponent - 1) - 1
            out.add_number(cls, ((sign << exponent | biased) << 4 | sixteenths) << fraction - 4)
            return (-1) ** sign * (1 + sixteenths / 16) * 2 ** power
        return cls, write

    def locate(self, kind, path, keys):
        """Returns a key of that kind and its location, or two Nones."""
        key = self.random.choice([key for key in keys if key.kind == kind] or [None])
        if not key:
            return None, None
        may_be_relative = self.goes_beyond or key.path[:-1] == path[:-1]
        if key.origin != self.origin or self.chance(0.3) or not may_be_relative:
            return key, {"origin": key.origin, "path": key.path}
        shared = len(os.path.commonprefix([path[:-1], key.path[:-1]]))
        return key, {"path": [None] * (len(path) - 1 - shared) + key.path[shared:]}

    def sized(self, kind, path, keys):
        """Returns the start of a class, and a function that gives its length."""
        key, location = self.locate("length", path, keys)
        length = self.random.choice([4, 8] + [0] * (self.goes_beyond or kind != "blob"))
        if key and self.chance(0.8):
            cls = {"type": f"dynamic-length-{kind}", "length-field-location": location}
            return cls, lambda: key.value
        return {"type": f"static-length-{kind}", "length": length}, lambda: length

    def string(self, path, keys):
        encoding = "utf-" + self.random.choice(["8", "8", "16le", "16be", "32le", "32be"])
        cls, length = self.sized("string", path, keys) if self.chance(0.5) else (
            {"type": "null-terminated-string"}, None)

        def write(out):
            text = "".join(self.random.choices('ab"é€😀Ā', k=self.random.randrange(5)))
            while length and len(text.encode(encoding)) > length():
                text = text[:-1]
            data = (text + "\0").encode(encoding)
            out.add_bytes((data + b"x" * length())[:length()] if length else data)
            return text
        return cls | {"encoding": encoding}, write

    def blob(self, path, keys):
        cls, length = self.sized("blob", path, keys)

        def write(out):
            data = self.random.randbytes(length())
            out.add_bytes(data)
            return list(data)
        return cls | {"media-type": "image/png"}, write

    def array(self, path, keys, depth):
        cls, length = self.sized("array", path, keys)
        cls["element-field-class"], write_element = self.field(path, keys, depth + 1)
        cls["minimum-alignment"] = self.random.choice([1, 1, 8, 64])

        def write(out):
            out.align(alignment_of(cls))
            return [write_element(out) for _ in range(length())]
        return cls, write

    def optional(self, path, keys, depth):
        key, location = self.locate(self.random.choice(["boolean", "selector"]), path, keys)
        if not key:
            return self.integer()
        inner, write = self.field(path, keys, depth + 1)
        cls = {"type": "optional", "selector-field-location": location, "field-class": inner}
        if key.kind == "selector":
            cls["selector-field-ranges"] = [[3, 4], [1, 1]]
        return cls, lambda out: write(out) if key.value in (1, 3, 4) else None

    def variant(self, path, keys, depth):
        key, location = self.locate("selector", path, keys)
        if not key:
            return self.integer()
        values = self.random.sample(range(5), 5)
        chosen = [values[:2], values[2:3], values[3:]]
        names = self.random.sample(NAMES[:-1], 3)
        options = [self.field(path, keys, depth + 1) for _ in names]

        def write(out):
            index = next(index for index in range(3) if key.value in chosen[index])
            return {names[index]: options[index][1](out)}
        return {"type": "variant", "selector-field-location": location, "options": [
            {"name": name, "field-class": cls,
             "selector-field-ranges": [[value] * 2 for value in some]}
            for name, (cls, _), some in zip(names, options, chosen)]}, write

    def key(self, path, keys):
        key = Key(self.random.choice(["length", "selector", "boolean"]), self.origin, path)
        values = {"length": [0, 4, 8], "selector": range(5), "boolean": [0, 1]}[key.kind]
        keys.append(key)

        def pick():
            key.value = self.random.choice(values)
            return key.value
        if key.kind == "boolean":
            return self.number(self.bits("boolean"), pick, bool)
        is_signed = key.kind == "selector" and self.chance(0.3) and self.goes_beyond
        return self.number(self.integer_class(is_signed, lengths=[5, 8, 64]), pick)

    def members(self, path, keys, depth):
        """Adds to `keys` those that later fields can reach."""
        members = []
        for name in self.random.sample(NAMES, self.random.randrange(7 - depth)):
            if self.chance(0.35):
                members.append((name, self.key(path + [name], keys)))
            elif depth < 3 and self.chance(0.15):
                members.append((name, self.members(path + [name], keys, depth + 1)))
            else:
                members.append((name, self.field(path + [name], keys, depth)))
        cls = structure([(name, cls) for name, (cls, _) in members],
                        **{"minimum-alignment": self.random.choice([1, 1, 16])})

        def write(out):
            out.align(alignment_of(cls))
            return {name: write_member(out) for name, (_, write_member) in members}
        return cls, write

    def field(self, path, keys, depth):
        if depth < 3 and self.chance(0.5):
            makers = [self.array, self.optional, self.variant, self.members]
            return self.random.choice(makers)(path, list(keys), depth + 1)
        makers = [self.integer, self.integer, self.boolean, self.bit_array, self.bit_map,
                  self.real, self.string, self.string, self.blob]
        return self.random.choice(makers)(path, keys)

    def scope(self, origin, keys):
        self.origin = origin
        return self.members([], keys, 0)


def packetize(text, uuid, order, has_extension):
    packets = b""
    for start in range(0, len(text), 500):
        content = bytes(3) + struct.pack(order + "I", 352) if has_extension else b""
        content += text[start:start + 500]
        bits = 8 * (37 + len(content))
        packets += struct.pack(order + "I16sIII5B", 0x75d11d57, uuid, 0, bits, bits + 24,
                               0, 0, 0, 2, 0)
        packets += content + bytes(3)
    return packets


def make(seed, directory, goes_beyond=False):
    """Returns the events. `goes_beyond` allows what babeltrace2 2.1.1 lacks or misreads: wide
    numbers, packets of metadata, variable-length timestamps, empty BLOBs, signed selectors and
    outward paths."""
    generator = Generator(seed, goes_beyond)
    chance, uuid = generator.chance, generator.random.randbytes(16)
    id_class = unsigned(None if chance(0.3) else 8, "event-record-class-id")
    time_class = unsigned(None if goes_beyond and chance(0.5) else 16, "default-clock-timestamp")
    sizes = [("used", unsigned(32, "packet-content-length")),
             ("all", unsigned(32, "packet-total-length")),
             ("from", unsigned(64, "default-clock-timestamp")),
             ("to", unsigned(64, "packet-end-default-clock-timestamp"))]
    keys = []
    context, write_context = generator.scope("event-record-common-context", keys)
    payloads = [generator.scope("event-record-payload", list(keys)) for _ in range(3)]
    fragments = [
        {"type": "preamble", "version": 2, "uuid": list(uuid), "extensions": {}},
        {"type": "field-class-alias", "name": "id", "field-class": id_class},
        {"type": "trace-class", "environment": {"a b": "c", "n": -1},
         "packet-header-field-class": structure([
            ("the magic", unsigned(32, "packet-magic-number")),
            ("inner", structure([
                ("id", {"type": "static-length-blob", "length": 16,
                        "roles": ["metadata-stream-uuid"]}),
                ("class", unsigned(None, "data-stream-class-id"))]))])},
        {"type": "clock-class", "id": "a clock", "frequency": 1000, "origin": "unix-epoch",
         "offset-from-origin": {"seconds": -2, "cycles": 5}},
        {"type": "data-stream-class", "id": 300, "default-clock-class-id": "a clock",
         "packet-context-field-class": structure(
             [("sizes", structure(sizes))] if chance(0.3) else sizes),
         "event-record-header-field-class": structure([("what", "id"), ("when", time_class)]),
         "event-record-common-context-field-class": context},
        *({"type": "event-record-class", "id": 100 + index, "data-stream-class-id": 300,
           "name": f"e{index}", "payload-field-class": cls,
           "attributes": {"example.com,1995": [None]}}
          for index, (cls, _) in enumerate(payloads))]

    events, stream, time = [], b"", 0
    for _ in range(2):
        out, begin = Bits(), time
        out.add_bytes(struct.pack("<I16s2B24x", 0xc1fc1fc1, uuid, 0xac, 2))
        for _ in range(6):
            index = generator.random.randrange(3)
            time += generator.random.randint(1, 100)
            out.add_number(id_class, 100 + index)
            out.add_number(time_class, time if "length" in time_class else time % 128)
            events.append({"time_ns": (time + 5) * 10**6 - 2 * 10**9, "name": f"e{index}",
                           "context": write_context(out), "fields": payloads[index][1](out)})
        out.data[22:46] = struct.pack("<IIQQ", out.at, 8 * len(out.data) + 16, begin, time)
        stream += out.data + bytes(2)

    text = "".join(f"\x1e{json.dumps(one, indent=seed % 2 or None, ensure_ascii=seed % 3)}\n"
                   for one in fragments).encode()
    if seed % 8 == 0:
        text = packetize(text, uuid, generator.random.choice("<>"), chance(0.5))
    os.makedirs(directory)
    for name, content in ("metadata", text), ("stream", stream):
        with open(f"{directory}/{name}", "wb") as file:
            file.write(content)
    return events


if __name__ == "__main__":
    print(len(make(int(sys.argv[1]), sys.argv[2], int(sys.argv[1]) % 4 == 0)))
