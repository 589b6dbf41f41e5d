"""A client of the binary protocol that shows every field."""

import struct
from collections import namedtuple

HEADER = struct.Struct(">BBHBBHIIQ")
NAMES = "get set add replace delete incr decr quit flush getq noop version getk getkq append prepend stat setq addq"
NAMES += " replaceq deleteq incrq decrq quitq flushq appendq prependq - touch gat gatq - mechanisms auth step"
NAMES += " gatk gatkq"
OPCODES = {name: opcode for opcode, name in enumerate(NAMES.split())}
Reply = namedtuple("Reply", "opcode status opaque token extras key value")
FENCE = 0xFE11CE


def packet(name, key=b"", value=b"", extras=b"", token=0, opaque=0):
    body = extras + key + value
    return HEADER.pack(0x80, OPCODES.get(name, name), len(key), len(extras), 0, 0, len(body), opaque, token) + body


def put(key, value, name="set"):
    return packet(name, key, value, bytes(8))


def read_reply(wire):
    """None once the connection is closed."""
    try:
        header = wire.stream.read(HEADER.size)
    except ConnectionResetError:
        header = b""
    if not header:
        return None
    magic, opcode, key_size, extras_size, data_type, status, size, opaque, token = HEADER.unpack(header)
    assert (magic, data_type) == (0x81, 0)
    body, value_at = wire.stream.read(size), extras_size + key_size
    return Reply(opcode, status, opaque, token, body[:extras_size], body[extras_size:value_at], body[value_at:])


def exchange(wire, packets):
    """All replies to these, and then None if the connection was closed."""
    wire.send(packets + packet("noop", opaque=FENCE))
    replies = []
    while (reply := read_reply(wire)) is not None and reply.opaque != FENCE:
        replies.append(reply)
    return replies if reply else [*replies, None]
