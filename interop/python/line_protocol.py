"""The line protocol of ../README.md, shared by the Python programs."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

Header = tuple[str, bytes | None]

SESSION_TIMEOUT_MS = 30_000
# Members hear of a rebalance through their heartbeats, so short intervals keep the scenarios short.
HEARTBEAT_INTERVAL_MS = 200
COMMIT_INTERVAL_MS = 200

_output = threading.Lock()


@dataclass(frozen=True)
class Record:
    partition: int
    key: bytes | None
    value: bytes | None
    headers: list[Header]


Produce = Callable[[str, str, str, Iterator[list[Record]]], None]
Consume = Callable[[str, str, str, threading.Event], None]
Tuned = Callable[[str, str, str, dict[str, str], threading.Event], None]
Member = Callable[[str, str, str, str | None, threading.Event], None]


def run(produce: Produce, consume: Consume, member: Member | None = None, tuned: Tuned | None = None) -> None:
    verb, server, topic, argument, *rest = sys.argv[1:]
    if verb == "produce":
        produce(server, topic, argument, _flushes())
    elif verb == "consume":
        consume(server, topic, argument, _end_of_input())
    elif verb == "member" and member is not None:
        member(server, topic, argument, None if rest[0] == "-" else rest[0], _end_of_input())
    elif verb == "tuned" and tuned is not None:
        tuned(server, topic, argument, dict(setting.split("=", 1) for setting in rest), _end_of_input())
    else:
        sys.exit(f"this client has no verb {verb!r}: see interop/README.md")


def print_acked(count: int) -> None:
    _print("acked", count)


def print_assigned(partitions: Iterable[int]) -> None:
    _print("assigned", *partitions)


def print_record(offset: int, record: Record) -> None:
    fields = [record.key, record.value]
    for name, value in record.headers:
        fields += [name.encode(), value]
    _print("record", record.partition, offset, *("-" if field is None else "x" + field.hex() for field in fields))


def _print(*fields: object) -> None:
    with _output:
        print(*fields, flush=True)


def _flushes() -> Iterator[list[Record]]:
    held: list[Record] = []
    for line in sys.stdin:
        verb, *fields = line.split()
        if verb == "flush":
            yield held
            held = []
        else:
            key, value, *rest = (None if field == "-" else bytes.fromhex(field[1:]) for field in fields[1:])
            headers = [((name or b"").decode(), content) for name, content in zip(rest[::2], rest[1::2])]
            held.append(Record(int(fields[0]), key, value, headers))


def _end_of_input() -> threading.Event:
    ended = threading.Event()

    def wait() -> None:
        sys.stdin.read()
        ended.set()

    threading.Thread(target=wait, daemon=True).start()
    return ended
