import json
from collections import Counter
from pathlib import Path

import fastavro
import pytest
from conftest import MODES, ROOT, error_of, release_only, run

USER = json.loads((ROOT / "examples/user.avsc").read_text())


def records(*paths):
    found = []
    for path in paths:
        with open(path, "rb") as file:
            found += fastavro.reader(file)
    return found


def save(path, schema, rows, **options):
    with open(path, "wb") as file:
        fastavro.writer(file, schema, rows, **options)


def users(*rows):
    return [
        dict(zip(["name", "favorite_number", "favorite_color"], row, strict=True)) for row in rows
    ]


@pytest.mark.parametrize("mode", MODES)
def test_color_count(mode):
    run("generate-users", 500, "in")
    colors = Counter(user["favorite_color"] or "none" for user in records("in"))
    assert len(colors) == 7
    run("color-count", mode, "in", "out")
    expected = [{"key": color, "value": count} for color, count in sorted(colors.items())]
    assert records("out/part-r-00000.avro") == expected


@pytest.mark.parametrize("mode", MODES)
def test_avro_sort(mode):
    expected = users(
        *[("Al", 3, None), ("Al", 3, "red"), ("Al", 3, "red"), ("Al", 3, "blue"), ("Al", 7, "red")],
        *[("Al", None, None), ("Al", None, "red"), ("Bo", 1, "red")],
    )
    save("in", USER, expected[1::2] + expected[-2::-2], sync_interval=20)
    fields = [*USER["fields"][:2], {**USER["fields"][2], "order": "descending"}]
    Path("schema").write_text(json.dumps({**USER, "fields": fields}))
    run("avro-sort", mode, "in", "out", "schema")
    assert records("out/part-r-00000.avro") == expected


@pytest.mark.parametrize("mode", ["-Dmillrace.memory=1m", "-Dmillrace.isolate.tasks=true"])
def test_sort_by_fields_has_one_order_over_all_parts(mode):
    run("generate-users", 60_000, "in")
    run(
        "millrace",
        "sort",
        mode,
        "-Dmapred.reduce.tasks=4",
        "--by",
        "-favorite_number,name",
        "in",
        "out",
    )
    parts = sorted(Path("out").glob("part-*.avro"))
    assert [10_000 < len(records(part)) < 20_000 for part in parts] == [True] * 4

    def key(user):
        number = user["favorite_number"]
        return (number is not None, -(number or 0), user["name"])

    assert records(*parts) == sorted(records("in"), key=key)


def test_sort_drops_no_field_in_silence():
    Path("in").mkdir()
    inner = {
        "type": "record",
        "name": "I",
        "fields": [{"name": "x", "type": "int"}, {"name": "y", "type": "int"}],
    }
    old = {"type": "record", "name": "R", "fields": [{"name": "i", "type": inner}]}
    new = {**old, "fields": [*old["fields"], {"name": "z", "type": "int", "default": 0}]}
    save("in/a", old, [{"i": {"x": 1, "y": 2}}])
    save("in/b", new, [{"i": {"x": 2, "y": 1}, "z": 9}])
    assert "different schemas" in error_of("millrace", "sort", "in", "out")
    Path("schema").write_text(json.dumps(new))
    command = ["millrace", "sort", "--schema-file", "schema", "in", "out", "--by"]
    assert "I has no field w; it has [x, y]" in error_of(*command, "i.w", code=2)
    run(*command, "i.y")
    assert [row["z"] for row in records("out/part-r-00000.avro")] == [9, 0]


def damaged_file(damage):
    """Five blocks of two records each, of which damage(blocks) changes some."""
    save("whole", "string", [f"record {n}" for n in range(10)], sync_interval=15, codec="snappy")
    whole = Path("whole").read_bytes()
    header, *blocks, _ = whole.split(whole[-16:])
    blocks = [block + whole[-16:] for block in blocks]
    assert len(blocks) == 5
    Path("in").write_bytes(header + whole[-16:] + b"".join(damage(blocks)))


@pytest.mark.parametrize(
    ("damage", "mode", "saved"),
    [
        (lambda b: [b[0], b[1][:8] + b"?" + b[1][9:], *b[2:]], "all", "0234"),
        (lambda b: [b[0], b[1][:8] + b"?" + b[1][9:], *b[2:]], "prior", "0"),
        (lambda b: [b[0], b[1][:8] + b"?" + b[1][9:], *b[2:]], "after", "234"),
        (lambda b: [b[0], b"\x04\xfe\xff\x7f" + b[1][2:], *b[2:]], "all", "0234"),
        (lambda b: [b[0], b[1][:-3] + b"???", *b[2:]], "all", "01234"),
        (lambda b: [b[0], b[1][:-16] + b"junk" + b[1][-16:], *b[2:]], "all", "01234"),
        (lambda b: [b[0], b[1][:9] + b[1][-16:], *b[2:]], "all", "0234"),
        (lambda b: [b[0], bytes(100) + b[1][-16:], *b[2:]], "all", "0234"),
        (lambda b: [*b[:4], b[4][:-5]], "all", "01234"),
        (lambda b: [*b[:4], b[4][:9]], "all", "0123"),
    ],
)
def test_repair_saves_every_good_block(damage, mode, saved):
    damaged_file(damage)
    assert "in: the block at offset" in error_of("millrace", "avro", "tojson", "in")
    report = run("millrace", "avro", "repair", "-o", mode, "in", "out").stdout.decode()
    assert records("out") == [f"record {2 * int(block) + n}" for block in saved for n in (0, 1)]
    assert report.endswith(f"Number of records written {2 * len(saved)}\n")


def test_a_failed_command_leaves_its_output_alone():
    damaged_file(lambda blocks: [blocks[0], b"?"])
    Path("out").write_text("kept")
    for command in ("recodec", "cat", "concat"):
        assert "offset" in error_of("millrace", "avro", command, "in", "out")
    assert Path("out").read_text() == "kept"


@pytest.mark.parametrize("layout", [{"indent": 0}, {}])
@pytest.mark.parametrize("between", ["\n", "\r\n\r\n", " ", ""])
def test_json_of_many_batches_in_any_layout(layout, between):
    rows = [[[number], [], [1] * (number % 90)] for number in range(20_000)] + [[[7] * 600_000]]
    text = between.join(json.dumps(row, **layout) for row in rows)
    Path("in").write_text(text)
    schema = '{"type": "array", "items": {"type": "array", "items": "int"}}'
    command = ["millrace", "avro", "fromjson", "-Dmillrace.threads=5", "--schema", schema, "in"]
    printed = run(
        "millrace", "avro", "tojson", "-Dmillrace.threads=5", "-", input=run(*command).stdout
    )
    assert [json.loads(line) for line in printed.stdout.splitlines()] == rows

    Path("in").write_text(text + "\n[1]\n" + text + "\n[2]")
    assert f"in:{text.count(chr(10)) + 2}: expected array" in error_of(*command)


def test_tojson_prints_all_before_the_damage():
    damaged_file(lambda blocks: [*blocks[:3], b"?", *blocks[3:]])
    result = run("millrace", "avro", "tojson", "-Dmillrace.threads=5", "in", code=1)
    assert result.stdout.decode() == "".join(f'"record {n}"\n' for n in range(6))


def test_pipes():
    avro = run(
        "millrace", "avro", "fromjson", "--schema", '"int"', "-", input=b"\xef\xbb\xbf1\r\n\r\n2"
    ).stdout
    avro = run("millrace", "avro", "recodec", "--codec=xz", input=avro).stdout
    assert run("millrace", "avro", "tojson", "-", input=avro).stdout == b"1\n2\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"name": 5}', 'field name: expected string, but found "5"'),
        ('{"name": "a"}', "field favorite_number: it is missing"),
        ('{"name": "a", "favorite_number": 1}', "a union's value is null or"),
        ('{"name": "a", "favorite_number": {"int": 3e9}}', "expected int"),
        (
            '{"name": "a", "favorite_number": null, "favorite_color": null, "x": 1}',
            'has no field "x"',
        ),
        ('{"name": "a",', "not valid JSON"),
    ],
)
def test_bad_json_is_named_by_line(line, cause):
    Path("in").write_text(json.dumps(users(("a", None, None))[0]) + "\n\n" + line + "\n")
    error = error_of("millrace", "avro", "fromjson", "--schema", json.dumps(USER), "in")
    assert "in:3: " in error
    assert cause in error


def test_compat_says_why():
    fields = [{"name": "name", "type": "bytes"}, {"name": "age", "type": "int", "default": 0}]
    Path("new").write_text(json.dumps({**USER, "fields": [*fields, USER["fields"][2]]}))
    run("generate-users", 1, "old")
    assert run("millrace", "avro", "compat", "old", "new").stdout.decode() == (
        "new can read all data written with old.\n"
        "  - field name: string is read as bytes\n"
        "  - field age: it takes its default, 0\n"
        "  - field favorite_number: it is skipped\n"
        "old cannot read all data written with new:\n"
        "  - field favorite_number: the writer has no such field, "
        "and the reader gives it no default\n"
    )
    run("millrace", "avro", "compat", "new", "old", code=1)


@pytest.mark.parametrize("name", ["syncInMeta.avro", "test.avro12"])
def test_odd_files_are_read_once_whatever_the_splits(outside_data, name):
    file = outside_data / "avro/apache-avro" / name
    run("millrace", "sort", "-Dmapred.max.split.size=101", file, "out")
    printed = [
        sorted(run("millrace", "avro", "tojson", path).stdout.splitlines())
        for path in (file, "out/part-r-00000.avro")
    ]
    assert printed[0] == printed[1] != [b""]


@release_only
def test_the_classes_of_apaches_schemas_compile(outside_data):
    run("millrace", "avro", "compile", "schema", outside_data / "avro/apache-avro", "classes")
    includes = "".join(f'#include "{header}"\n' for header in Path("classes").iterdir())
    Path("use.cpp").write_text(
        includes + "auto bytes = mr::avro::encode(org::apache::avro::Interop{});"
    )
    run("g++", "-std=c++20", "-fsyntax-only", "-Wall", "-Werror", f"-I{ROOT}/include", "use.cpp")
