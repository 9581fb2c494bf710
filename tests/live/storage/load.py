"""Writes objects until standard input closes, reads them all back, and prints how many there were.

Given the name of a file system after the configuration file, it writes a file there beside each object.
"""

import hashlib
import select
import sys

import cephfs
import rados


def contents(number):
    return hashlib.sha256(str(number).encode()).digest() * 128


with rados.Rados(conffile=sys.argv[1]) as cluster, cluster.open_ioctx("lab") as pool:
    file_systems = [cephfs.LibCephFS(rados_inst=cluster) for _ in sys.argv[2:]]
    for files, name in zip(file_systems, sys.argv[2:]):
        files.mount(filesystem_name=name)
    written = 0
    while not select.select([sys.stdin], [], [], 0.05)[0]:
        pool.write_full(f"load-{written}", contents(written))
        for files in file_systems:
            file = files.open(f"/load-{written}", "w", 0o644)
            files.write(file, contents(written), 0)
            files.close(file)
        written += 1
    for number in range(written):
        copies = [pool.read(f"load-{number}")]
        for files in file_systems:
            file = files.open(f"/load-{number}", "r")
            copies.append(files.read(file, 0, 8192))
            files.close(file)
        if any(copy != contents(number) for copy in copies):
            sys.exit(f"load-{number} reads back wrong")
    for files in file_systems:
        files.shutdown()
    print(written)
