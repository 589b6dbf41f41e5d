"""The board as backends hold it, and a stand-in for the driver that keeps a pool at one stage."""

import json
import threading
import zlib

from harness import until

KEY = b"mcring:default:board"
CLAIM = {"since": 0, "id": 0, "name": "test", "held_by": "", "problem": "", "backends_left": 0, "keys_swept": 0}


def put(wire, key, data, flags=0):
    wire.check(b"set %s %d 0 %d\r\n%s\r\n" % (key, flags, len(data), data), b"STORED\r\n")


def write(backends, board):
    text = json.dumps(board).encode()
    for backend in backends:
        put(backend.wire(), KEY, text, zlib.crc32(text))


def read(wire):
    lines = wire.ask(b"get %s\r\n" % KEY).split(b"\r\n")
    return json.loads(lines[1]) if lines[1].startswith(b"{") else None


def ring(backends, hash="murmur3"):
    entries = [[backend.name, backend.address, 1] for backend in backends]
    return {"backends": entries, "hash": hash, "hash_tag": "", "virtual_nodes": 2048}


def handoff(stage, old, new, version=1000):
    return {"format": 1, "version": version, "stage": stage, "from": old, "to": new}


def pin(world, backends, board):
    """Proxies that start after this route by `board`, and leave the driving to the test."""
    wires, done = [backend.wire() for backend in backends], threading.Event()
    world.wires[-len(wires):] = []

    def claim():
        for wire in wires:
            put(wire, b"mcring:default:driver", json.dumps(CLAIM).encode())

    def keep_claiming():  # a flush takes the claim away
        while not done.wait(0.05):
            claim()

    write(backends, board)
    claim()
    thread = threading.Thread(target=keep_claiming)
    thread.start()
    world.callback(thread.join)
    world.callback(done.set)


def await_stage(proxy, stage):
    until(lambda: proxy.handoff()["state"] == stage)
