"""Benchmarks of Avro."""

import hashlib
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import BIN, DATA, OUT, ROOT, Command, measure, output_digest, report, require_agreement

USERS = 12_500_000  # 250 MB without a codec.
EVENTS = 600_000  # About as much.
USER_SCHEMA = ROOT / "examples/user.avsc"
EVENT_SCHEMA = ROOT / "bench/event.avsc"
AVRO: Command = [BIN / "millrace", "avro"]


def made(name: str, command: Callable[[Path], Command]) -> Path:
    """Makes the input unless an earlier run has."""
    path = DATA / name
    if not path.exists():
        subprocess.run(command(path), check=True)
    return path


def users(codec: str = "null", count: int = USERS) -> Path:
    plain = made(f"users-{count}-null.avro", lambda to: [BIN / "generate-users", str(count), to])
    return made(
        f"users-{count}-{codec}.avro", lambda to: [*AVRO, "recodec", "--codec", codec, plain, to]
    )


def events() -> Path:
    options = ["--count", str(EVENTS), "--seed", "1", "--codec", "null"]
    return made(
        "events.avro", lambda to: [*AVRO, "random", "--schema-file", EVENT_SCHEMA, *options, to]
    )


def records_digest(path: Path, schema: Path | None = None) -> str:
    options: Command = ["--reader-schema-file", schema] if schema else []
    with subprocess.Popen([*AVRO, "tojson", *options, path], stdout=subprocess.PIPE) as printer:
        assert printer.stdout is not None
        digest = hashlib.sha256()
        while block := printer.stdout.read(1 << 20):
            digest.update(block)
    if printer.returncode != 0:
        sys.exit(f"cannot read {path}")
    return digest.hexdigest()


def against_polars(
    job: str, ours: Command, source: Path, schema: Path, target: int, name: str
) -> bool:
    timing = measure(ours, runs=5)
    digests = {records_digest(OUT / "part-r-00000.avro", schema)}
    peer: Command = [sys.executable, ROOT / "bench/peers.py", "polars", job, source, OUT]
    polars = measure(peer, runs=3, reports_time=True).seconds
    require_agreement(name, digests | {records_digest(OUT, schema)})
    ratio = polars / timing.seconds
    figures = f"{timing}, Polars {polars:.3f} s: {ratio:.1f}x"
    return report(name, figures, f"{target}x" if target else "", ratio >= target)


def pair_schema() -> Path:
    path = DATA / "pair.avsc"
    fields = '{"name": "key", "type": "string"}, {"name": "value", "type": "long"}'
    path.write_text(f'{{"type": "record", "name": "Pair", "fields": [{fields}]}}')
    return path


def color_count(codec: str, count: int, target: int, name: str) -> bool:
    source = users(codec, count)
    command: Command = [BIN / "color-count", source, OUT]
    return against_polars("color-count", command, source, pair_schema(), target, name)


def avro_sort(codec: str, count: int, target: int, name: str) -> bool:
    source = users(codec, count)
    command: Command = [BIN / "avro-sort", source, OUT, USER_SCHEMA]
    return against_polars("avro-sort", command, source, USER_SCHEMA, target, name)


def wide_sort(name: str) -> bool:
    command: Command = [BIN / "millrace", "sort", "--by", "-id", events(), OUT]
    return against_polars("wide-sort", command, events(), EVENT_SCHEMA, 0, name)


def decode_speed(name: str) -> bool:
    command: Command = [BIN / "decode-speed", users(), events()]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    times = {label: float(nanoseconds) for label, nanoseconds in map(str.split, lines)}
    figures = ", ".join(f"{label} {nanoseconds} ns" for label, nanoseconds in times.items())
    met = max(times["struct"], times["generated"], times["generic"]) <= 15
    return report(name, figures, "15 ns for a small record", met)


def into_out(command: Command) -> Command:
    return ["sh", "-c", 'exec "$@" > "$0"', OUT, *command]


def against_avro_tools(words: Command, digest: Callable[[], str], name: str) -> bool:
    [jar] = (ROOT / "build/java").glob("avro-tools-*.jar")
    ours = measure(into_out([*AVRO, *words]), runs=3)
    digests = {digest()}
    java = measure(into_out(["java", "-jar", jar, *words]), runs=2)
    require_agreement(name, digests | {digest()})
    ratio = java.seconds / ours.seconds
    return report(name, f"{ours}, avro-tools {java}: {ratio:.1f}x", "5x", ratio >= 5)


def to_json(name: str) -> bool:
    return against_avro_tools(["tojson", users()], output_digest, name)


def from_json(name: str) -> bool:
    subprocess.run(into_out([*AVRO, "tojson", users()]), check=True)
    source = OUT.rename(DATA / "users.json")
    words: Command = ["fromjson", "--schema-file", USER_SCHEMA, source]
    return against_avro_tools(words, lambda: records_digest(OUT), name)


BENCHMARKS: dict[str, Callable[[str], bool]] = {
    **{
        f"avro-{name}-{codec}": partial(job, codec, USERS, 3)
        for name, job in (("color-count", color_count), ("sort", avro_sort))
        for codec in ("null", "snappy", "deflate")
    },
    "avro-small-count": partial(color_count, "snappy", USERS // 25, 0),
    "avro-small-sort": partial(avro_sort, "snappy", USERS // 25, 0),
    "avro-wide-sort": wide_sort,
    "avro-decode": decode_speed,
    "avro-tojson": to_json,
    "avro-fromjson": from_json,
}
