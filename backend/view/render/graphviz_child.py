"""A program of its own: runs Graphviz on each request that comes in, and ends itself if one takes too long."""

import faulthandler
import pickle
import sys

import pygraphviz


def serve() -> None:
    while True:  # until the parent ends it, or has gone and the input ends
        source, engine, output_format, seconds = pickle.load(sys.stdin.buffer)
        # This watchdog is a C thread, so it fires during a C call, on any system, and after the parent has gone.
        faulthandler.dump_traceback_later(seconds, exit=True)
        drawn = pygraphviz.AGraph(string=source).draw(format=output_format, prog=engine)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(drawn, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
