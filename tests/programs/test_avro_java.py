"""Millrace against Java Avro and fastavro."""

import json
import struct
import subprocess
from pathlib import Path

import fastavro
import pytest
from conftest import ROOT, run
from random_avro import Maker

CODECS = ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"]
USER = ROOT / "examples/user.avsc"


def ours(*words):
    result = subprocess.run(["millrace", "avro", *map(str, words)], capture_output=True)
    assert result.returncode >= 0 and b"Sanitizer" not in result.stderr, result.stderr
    return result.returncode, result.stdout


def succeeded(result):
    assert result[0] == 0
    return result[1]


def number(text):
    """Before version 19 Java may print a float with one digit too many. -0.0 is not 0.0."""
    value = float(text)
    if sum(map(str.isdigit, text.partition("E")[0].strip("-0."))) <= 9 and abs(value) < 1e38:
        [value] = struct.unpack("f", struct.pack("f", value))
    return repr(value)


def values(result):
    """Parsed, as Java prints maps in hash order."""
    return [json.loads(line, parse_float=number) for line in succeeded(result).splitlines() if line]


# Java passes over some of these in silence, so it is no reference for them.
DAMAGED = {"avro-1238-truncated", "person-10.no-codec", "secondBlockCountZero"}
DAMAGED |= {"syncMarkerMismatch", "snappy-invalid-crc"}


def test_files_of_other_software(java, outside_data):
    files = sorted((outside_data / "avro").glob("*/*.avro"))
    assert len(files) > 100
    for file in files:
        if file.stem in DAMAGED:
            error = run("millrace", "avro", "tojson", file, code=1).stderr.decode()
            assert f"{file}: the block at offset" in error
            continue
        # Java counts a record without fields, but prints nothing for it.
        expected = [{}] if file.stem == "no-fields" else values(java("tojson", file))
        assert values(ours("tojson", file)) == expected, file
        for command in ("getschema", "count"):
            assert ours(command, file) == java(command, file), (command, file)


def test_the_format_of_avro_1_2(java, outside_data):
    file = outside_data / "avro/apache-avro/test.avro12"
    assert values(ours("tojson", file)) == values(java("read", file)) != []


@pytest.mark.parametrize("seed", range(150))
def test_random_schemas_agree_on_values_resolution_and_order(java, seed):
    maker = Maker(seed)
    schema = maker.schema()
    Path("writer.avsc").write_text(json.dumps(schema))
    Path("reader.avsc").write_text(json.dumps(maker.evolve(schema)))
    Path("in.json").write_text("\n".join(json.dumps(maker.value(schema)) for _ in range(60)))
    from_json = ["fromjson", "--schema-file", "writer.avsc", "in.json"]
    Path("java.avro").write_bytes(succeeded(java(*from_json)))
    Path("ours.avro").write_bytes(succeeded(ours(*from_json)))

    expected = values(java("tojson", "java.avro"))
    assert values(ours("tojson", "java.avro")) == expected
    assert values(java("tojson", "ours.avro")) == expected
    assert ours("getschema", "java.avro") == java("getschema", "ours.avro")
    assert ours("canonical", "writer.avsc", "-") == java("canonical", "writer.avsc", "-")

    resolve = ["tojson", "--reader-schema-file", "reader.avsc", "java.avro"]
    resolved = java(*resolve)
    if resolved[0] == 0:
        assert values(ours(*resolve)) == values(resolved)
    else:
        assert ours(*resolve)[0] == 1
        assert ours("compat", "writer.avsc", "reader.avsc")[0] == 1

    run("avro-sort", "java.avro", "out", "writer.avsc")
    assert values(ours("tojson", "out/part-r-00000.avro")) == values(java("sort", "java.avro"))


@pytest.mark.parametrize("codec", CODECS)
def test_every_codec_both_ways(java, codec):
    run("generate-users", 10_000, "users.avro")
    expected = java("tojson", "users.avro")
    succeeded(java("recodec", "--codec", codec, "--level", 3, "users.avro", "java.avro"))
    assert ours("tojson", "java.avro") == expected

    succeeded(ours("recodec", "--codec", codec, "users.avro", "ours.avro"))
    assert java("tojson", "ours.avro") == expected
    with open("ours.avro", "rb") as file, open("users.avro", "rb") as plain:
        reader = fastavro.reader(file)
        assert reader.codec == codec
        assert list(reader) == list(fastavro.reader(plain))

    options = ["-Dmapred.output.compress=true", f"-Davro.output.codec={codec}"]
    run("avro-sort", *options, "java.avro", "out", USER)
    assert values(java("tojson", "out/part-r-00000.avro")) == values(java("sort", "users.avro"))


NESTED = {
    "type": "record",
    "name": "n.R",
    "fields": [
        {"name": "a", "type": {"type": "array", "items": {"type": "array", "items": "float"}}},
        {
            "name": "m",
            "type": {"type": "map", "values": ["null", "R", "bytes", "string"]},
            "x": [1.0],
        },
    ],
}
NESTED_JSON = r"""{"a": [[], [1.1, 1e7, 1e-4, 2]], "m": {"k": {"n.R": {"a": [], "m": {}}}}}
{"m": {"k": {"string": "\u001f\u007f\b/\u2028\ud83d\ude00"}}, "a": []} {"a": [],
"m": {"k": {"bytes": "\u00ff\n"}}}
"""


@pytest.mark.parametrize(
    "command",
    [
        "tojson nested.avro",
        "tojson --pretty nested.avro",
        "tojson --head users.avro",
        "tojson --head=3 users.avro",
        "tojson --head 2 users.avro",
        "tojson empty.avro",
        "getschema nested.avro",
        "getmeta nested.avro",
        "getmeta users.avro --key avro.codec",
        "getmeta users.avro --key none",
        "count users.avro nested.avro empty.avro",
        "jsontofrag --schema-file nested.avsc nested.json",
        "fragtojson --schema-file nested.avsc nested.bin",
        "fragtojson --no-pretty --schema-file nested.avsc nested.bin",
        "canonical nested.avsc -",
        f"fingerprint {USER}",
        f"fingerprint --fingerprint MD5 {USER} {USER}",
        f"fingerprint --fingerprint SHA-256 {USER}",
        "cat users.avro users.avro out.avro",
        "cat --offset 5 --limit 7 --samplerate .3 users.avro out.avro",
        "cat --offset 25 --limit 10 users.avro users.avro out.avro",
        "cat users.avro nested.avro out.avro",
        "concat users.avro empty.avro users.avro out.avro",
        "concat users.avro nested.avro out.avro",
        "concat users.avro snappy.avro out.avro",
        "recodec snappy.avro out.avro",
        "fromtext nested.json out.avro",
        "totext text.avro -",
        "totext users.avro -",
    ],
)
def test_commands_give_what_avro_tools_gives(java, command):
    Path("nested.avsc").write_text(json.dumps(NESTED))
    Path("nested.json").write_text(NESTED_JSON)
    for tool, file in (("fromjson", "nested.avro"), ("jsontofrag", "nested.bin")):
        Path(file).write_bytes(succeeded(java(tool, "--schema-file", "nested.avsc", "nested.json")))
    run("generate-users", 30, "users.avro")
    run("generate-users", 0, "empty.avro")
    succeeded(java("recodec", "--codec", "snappy", "users.avro", "snappy.avro"))
    succeeded(java("fromtext", "nested.json", "text.avro"))

    def effect(tool):
        Path("out.avro").unlink(missing_ok=True)
        code, printed = tool(*command.split())
        if code == 0 and Path("out.avro").exists():
            return java("tojson", "out.avro"), java("getmeta", "out.avro", "--key", "avro.codec")
        return code, printed if code == 0 else None

    assert effect(ours) == effect(java)


def test_java_reads_random_records(java):
    schema = ROOT / "tests/avro/schemas/tree.avsc"
    for name in ("a.avro", "b.avro"):
        succeeded(ours("random", "--schema-file", schema, "--count", 50, "--seed", 1, name))
    assert values(java("tojson", "a.avro")) == values(ours("tojson", "b.avro"))
    assert java("count", "a.avro") == (0, b"50\n")
