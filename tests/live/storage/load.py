"""Writes objects until standard input closes, reads them all back, and prints how many there were."""

import hashlib
import select
import sys

import rados


def contents(number):
    return hashlib.sha256(str(number).encode()).digest() * 128


with rados.Rados(conffile=sys.argv[1]) as cluster, cluster.open_ioctx("lab") as pool:
    written = 0
    while not select.select([sys.stdin], [], [], 0.05)[0]:
        pool.write_full(f"load-{written}", contents(written))
        written += 1
    for number in range(written):
        if pool.read(f"load-{number}") != contents(number):
            sys.exit(f"load-{number} reads back wrong")
    print(written)
