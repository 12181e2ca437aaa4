"""Millrace against Hadoop's own codecs and partitioner."""

import random
from pathlib import Path

import pytest
from conftest import part, run

SUFFIXES = {
    "gzip": ".gz",
    "deflate": ".deflate",
    "bzip2": ".bz2",
    "snappy": ".snappy",
    "lz4": ".lz4",
}


@pytest.mark.parametrize("codec", SUFFIXES)
@pytest.mark.parametrize("count", [0, 60_000])
def test_each_reads_what_the_other_writes(java, codec, count):
    suffix = SUFFIXES[codec]
    choose = random.Random(1)
    text = b"".join(sorted(choose.randbytes(20).hex().encode() + b"\n" for _ in range(count)))
    Path("plain.txt").write_bytes(text)
    code, packed = java("pack", "plain.txt", suffix)
    assert code == 0
    Path("in" + suffix).write_bytes(packed)
    run("millrace", "sort", "in" + suffix, "out")
    assert part() == text

    options = ["-Dmapred.output.compress=true", f"-Dmapred.output.compression.codec={codec}"]
    run("millrace", "sort", *options, "plain.txt", "packed")
    assert java("unpack", "packed/part-r-00000" + suffix) == (0, text)


def test_words_go_to_hadoops_partitions(java):
    choose = random.Random(2)
    words = sorted({"".join(choose.choices("abé語", k=size)) for size in [*range(1, 40)] * 20})
    Path("in.txt").write_text("\n".join(words))
    run("word-count", "-Dmapreduce.job.reduces=11", "in.txt", "out")
    found = {
        line.split("\t")[0]: number
        for number, path in enumerate(sorted(Path("out").glob("part-*")))
        for line in path.read_text().splitlines()
    }
    assert [found[word] for word in words] == list(
        map(int, java("partition", "in.txt", 11)[1].split())
    )
