"""Times `browse` from a key to the last byte of its frame, on a terminal of 200 by 50.

Usage: key_to_frame.py PEXPLORE PROFILE. Prints the median seconds of each action, as JSON.
"""
import fcntl
import json
import os
import pty
import select
import statistics
import struct
import sys
import termios
import time

QUIET_SECONDS = 0.05
PATIENCE_SECONDS = 15
ROUNDS = 9

# Each action is timed by its first key. The second takes it back.
ACTIONS = {"move": ("j", "k"), "zoom": ("\r", "\x7f"), "filter": ("m", "\x7f")}


def press(terminal, key):
    start = end = time.perf_counter()
    os.write(terminal, key.encode())
    if not select.select([terminal], [], [], PATIENCE_SECONDS)[0]:
        sys.exit(f"{key!r} changed nothing on the screen")
    while select.select([terminal], [], [], QUIET_SECONDS)[0]:
        os.read(terminal, 1 << 16)
        end = time.perf_counter()
    return end - start


def start_browsing(pexplore, profile):
    child, terminal = pty.fork()
    if child == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        os.environ.update(TERM="xterm-256color", LC_ALL="C.UTF-8")
        os.execv(pexplore, [pexplore, "-browse", profile])
    seen = b""
    while b"help" not in seen:
        seen += os.read(terminal, 1 << 16)
    return child, terminal


def main():
    child, terminal = start_browsing(*sys.argv[1:])
    medians = {}
    for name, (key, undo) in ACTIONS.items():
        times = []
        for _ in range(ROUNDS):
            times.append(press(terminal, key))
            press(terminal, undo)
        medians[name] = statistics.median(times)
    os.close(terminal)
    os.waitpid(child, 0)
    print(json.dumps(medians))


main()
