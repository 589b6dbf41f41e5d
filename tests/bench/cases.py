"""The loads of `compare --wide`. Besides the load's own options they can have `backends`, `threads` and `unix`."""

PIPELINE = "conns=32 depth=16 keys=20000"
SHAPES = {"": "conns=64", ", pipelined": PIPELINE, ", multiget-200": "conns=8 multi=200 sets=0"}

WIDE = {
    "gets and cas": f"{PIPELINE} read=gets write=cas sets=0.5",
    "gat and touch": f"{PIPELINE} read=gat write=touch sets=0.5",
    **{name: f"{PIPELINE} write={name} sets=0.9" for name in ["add", "append", "incr", "touch", "delete", "noreply"]},
    "misses": f"{PIPELINE} misses=1 sets=0",
    "meta gets and cas": f"{PIPELINE} meta=1 read=gets write=cas sets=0.5",
    **{f"meta {name}": f"{PIPELINE} meta=1 write={name} sets=0.9" for name in ["incr", "touch", "delete", "noreply"]},
    "meta misses": f"{PIPELINE} meta=1 misses=1 sets=0",
    **{f"binary {name}": f"{PIPELINE} binary=1 write={name} sets=0.5" for name in ["set", "cas", "incr", "noreply"]},
    "binary multiget-20": "conns=64 multi=20 sets=0 binary=1 keys=20000",
    **{f"{size:,} B values": f"conns=16 depth=8 value={size} keys=5000" for size in [10, 1000, 10_000]},
    "100,000 B values": "conns=16 depth=8 value=100000 keys=500",
    "gets, 100,000 B values": "conns=16 value=100000 keys=500 read=gets",
    "1,000,000 B values": "conns=16 value=1000000 keys=50",
    "250 B keys": f"{PIPELINE} key=250",
    **{f"{count:,} connections": f"conns={count} keys=20000" for count in [10, 100, 1000]},
    "10,000 connections": "conns=10000 keys=20000 seconds=3",
    "connection per request": "conns=16 reconnect=1 keys=20000",
    **{f"pipelined {c} x {d}": f"conns={c} depth={d} keys=20000" for c, d in [(1, 32), (16, 16), (32, 320), (320, 32)]},
    **{f"meta {c} x {d}": f"conns={c} depth={d} meta=1 keys=20000" for c, d in [(1, 32), (16, 16), (64, 64)]},
    **{
        f"multiget-{keys} x {c}": f"conns={c} multi={keys} sets=0 keys=20000"
        for c, keys in [(64, 10), (32, 40), (1, 100), (16, 100), (8, 400), (8, 2000)]
    },
    **{f"write-heavy {n:,} B": f"{PIPELINE} sets=0.5 value={n} keys=5000" for n in [500, 2000, 10_000]},
    "Zipf 1.3": "conns=64 zipf=1.3 sets=0 keys=20000 backends=8",
    "Zipf 1.3, pipelined": f"{PIPELINE} zipf=1.3 sets=0 backends=8",
    "Unix socket": "conns=64 keys=20000 unix=1",
    "Unix socket, pipelined": f"{PIPELINE} unix=1",
    "TLS": "conns=64 keys=20000 tls=1",
    "TLS, pipelined": f"{PIPELINE} tls=1",
    "TLS, 100,000 B values": "conns=16 value=100000 keys=500 tls=1",
    "2 threads": "conns=256 keys=20000 threads=2",
    "2 threads, pipelined": f"{PIPELINE} threads=2",
    **{
        f"{count:,} backends{label}": f"{options} keys=20000 backends={count}"
        for count in [100, 1000]
        for label, options in SHAPES.items()
    },
}
