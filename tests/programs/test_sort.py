import bz2
import gzip
import os
import random
import zlib
from pathlib import Path

import pytest
from conftest import error_of, part, run

FIELDS = ["", "a", "B", "ab", " a", "é", "\x01", "0", "-0", "007", "7", "-7", "1.50", "1.5", ".5"]
FIELDS += ["-.5", "10", "-10", "+5", "1e3", "5a", "-", "9" * 130, "1" + "0" * 130, "-" + "9" * 130]


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-r",
        "-n",
        "-rn",
        "-k2",
        "-k2,2",
        "-k 2b,2",
        "-k2,2n -k1,1r",
        "-r -k2,2n -k3",
        "-k1.2,2.2",
        "-k3,2",
        "-t, -k2,2",
        "-t , -n -k3,3 -k1,1",
        "-t, -k2.2,3.1r -k9",
        "-t, -k2nr",
    ],
)
def test_agrees_with_gnu_sort(options):
    choose = random.Random(options)
    separators = [","] if "-t" in options else [" ", "\t", "  "]
    lines = [
        choose.choice(separators).join(choose.choices(FIELDS, k=choose.randrange(5)))
        for _ in range(3000)
    ]
    Path("in").write_text("\n".join(lines))
    run("millrace", "sort", *options.split(), "in", "out")
    assert part() == run("sort", "-s", *options.split(), "in", env={"LC_ALL": "C"}).stdout


def test_the_parts_are_in_order_too():
    lines = [f"{number * 7919 % 100_003}\n" for number in range(100_000)]
    Path("in").write_text("".join(lines))
    run("millrace", "sort", "-Dmapred.reduce.tasks=5", "-rn", "in", "out")
    parts = [path.read_text().splitlines(True) for path in sorted(Path("out").glob("part-*"))]
    assert sum(parts, []) == sorted(lines, key=int, reverse=True)
    assert [15_000 < len(lines) < 25_000 for lines in parts] == [True] * 5


def test_keys_in_fresh_processes():
    Path("in").write_text("a\t2\nb\t10\n")
    run("millrace", "sort", "-Dmillrace.isolate.tasks=true", "in", "out", "-t", r"\t", "-k2nr")
    assert part() == b"b\t10\na\t2\n"


@pytest.mark.parametrize("options", ["-k0", "-k1,x", "-k1.0", "-t ab", "-x", "extra", "-k"])
def test_bad_options(options):
    assert "Usage: millrace sort" in error_of(
        "millrace", "sort", "in", "out", *options.split(), code=2
    )


TOOLS = {
    "gzip": (".gz", gzip.compress, gzip.decompress),
    "deflate": (".deflate", zlib.compress, zlib.decompress),
    "bzip2": (".bz2", lambda data: bz2.compress(data, 1), bz2.decompress),
    "zstd": (
        ".zst",
        lambda data: run("zstd", "-c", input=data).stdout,
        lambda data: run("zstd", "-dc", input=data).stdout,
    ),
}


@pytest.mark.parametrize("codec", TOOLS)
@pytest.mark.parametrize("count", [0, 150_000])
def test_other_tools_write_and_read_the_same_formats(codec, count):
    suffix, compress, decompress = TOOLS[codec]
    lines = [b"%d\n" % (number * 7919 % 1_000_003 * 99_991) for number in range(count)]
    Path("in" + suffix).write_bytes(compress(b"".join(lines)))
    run(
        *["millrace", "sort", "-Dmapred.output.compress=true", "-Dmapred.max.split.size=50001"],
        *[f"-Dmapred.output.compression.codec={codec}", "in" + suffix, "out"],
    )
    assert sorted(os.listdir("out")) == ["_SUCCESS", "part-r-00000" + suffix]
    assert decompress(Path("out/part-r-00000" + suffix).read_bytes()) == b"".join(sorted(lines))
