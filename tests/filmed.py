"""Small videos whose frames carry their own numbers, and logs to go with them."""

from fractions import Fraction

import av
import numpy as np

BITS, CELL = 8, 16


def numbered(number):
    """A row of black and white squares over a black row."""
    pixels = np.zeros((2 * CELL, BITS * CELL, 3), np.uint8)
    pixels[:CELL] = np.repeat([255 * (number >> bit & 1) for bit in range(BITS)], CELL)[:, None]
    return pixels


def number_in(pixels):
    return sum(int(pixels[CELL // 2, bit * CELL + CELL // 2, 1] > 127) << bit for bit in range(BITS))


def film(path, times, codec="libx264", rotation=0, base=1000, **options):
    """Frame n is shown at `times[n]`, and has a key frame at most 25 before it."""
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(
            codec, 10, {"g": "25", "bf": "2", "sc_threshold": "1000000000" if codec == "mpeg4" else "0"}
        )
        stream.height, stream.width, stream.pix_fmt = 2 * CELL, BITS * CELL, "yuv420p"
        stream.codec_context.time_base, stream.thread_count = Fraction(1, base), 1
        if rotation:
            stream.set_display_rotation(rotation)
        for number, seconds in enumerate(times):
            frame = av.VideoFrame.from_ndarray(numbered(number), "rgb24")
            frame.pts, frame.time_base = round(base * seconds), Fraction(1, base)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def write_csv(path, length, **columns):
    """A log of a player who heals when hurt. Each further column is a function of the row."""
    columns |= {"health": lambda n: n * 37 % 100, "action": lambda n: "Heal" if n * 37 % 100 < 40 else "Run"}
    lines = [columns, *([str(value(n)) for value in columns.values()] for n in range(length))]
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(",".join(line) + "\n" for line in lines))
    return path
