"""The kcat command behind the line protocol."""

import itertools
import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import IO

import line_protocol as lines

KEY_END = b"\x1f"
RECORD_END = b"\x1e"


def connection(server: str) -> list[str]:
    options = ["-b", server]
    if "INTEROP_AUTHORITY" in os.environ:
        options += ["-X", "security.protocol=SASL_SSL", "-X", "ssl.endpoint.identification.algorithm=https"]
        for name, variable in [
            ("ssl.ca.location", "INTEROP_AUTHORITY"),
            ("sasl.mechanism", "INTEROP_MECHANISM"),
            ("sasl.username", "INTEROP_USER"),
            ("sasl.password", "INTEROP_PASSWORD"),
        ]:
            options += ["-X", f"{name}={os.environ[variable]}"]
    return options


def produce(server: str, topic: str, codec: str, flushes: Iterator[list[lines.Record]]) -> None:
    for records in flushes:
        # One run of kcat has one partition and one set of headers.
        for (partition, headers), run in itertools.groupby(records, lambda r: (r.partition, r.headers)):
            command = ["kcat", "-P", *connection(server), "-t", topic, "-p", str(partition)]
            command += ["-X", f"compression.codec={codec}"]
            command += ["-Z", "-K", KEY_END.decode(), "-D", RECORD_END.decode()]
            for name, value in headers:
                command += ["-H", name if value is None else f"{name}={value.decode()}"]
            text = b"".join(delimited(r.key, KEY_END) + delimited(r.value, RECORD_END) for r in run)
            subprocess.run(command, input=text, check=True)
        lines.print_acked(len(records))


def delimited(field: bytes | None, end: bytes) -> bytes:
    if field is None:
        return end  # -Z sends what is empty as null.
    if not field or KEY_END in field or RECORD_END in field:
        raise ValueError(f"kcat cannot send {field!r}: it is empty or holds a delimiter")
    return field + end


def consume(server: str, topic: str, group: str, stop: threading.Event) -> None:
    settings = {
        "auto.offset.reset": "earliest",
        "check.crcs": "true",
        "session.timeout.ms": lines.SESSION_TIMEOUT_MS,
        "heartbeat.interval.ms": lines.HEARTBEAT_INTERVAL_MS,
    }
    # Without -E, kcat exits when its only broker goes away.
    command = ["kcat", *connection(server), "-G", group, "-E", "-u", "-f", r"%p %o %K %S %h\n%k%s"]
    for name, value in settings.items():
        command += ["-X", f"{name}={value}"]
    kcat = subprocess.Popen([*command, topic], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert kcat.stdout and kcat.stderr

    def terminate_on_stop() -> None:
        stop.wait()
        kcat.terminate()

    threading.Thread(target=terminate_on_stop, daemon=True).start()
    threading.Thread(target=relay_assignments, args=[kcat.stderr], daemon=True).start()
    relay_records(kcat.stdout)
    sys.exit(kcat.wait())


def relay_assignments(log: IO[bytes]) -> None:
    for line in map(bytes.decode, log):
        sys.stderr.write(line)
        if change := re.search(r"rebalanced \(memberid .*\): (assigned|revoked): (.*)", line):
            held = re.findall(r"\[(\d+)]", change[2]) if change[1] == "assigned" else []
            lines.print_assigned(map(int, held))


def relay_records(output: IO[bytes]) -> None:
    while line := output.readline():
        *numbers, header_list = line.rstrip(b"\n").split(b" ", 4)
        partition, offset, key_size, value_size = map(int, numbers)
        key = None if key_size < 0 else output.read(key_size)
        value = None if value_size < 0 else output.read(value_size)
        pairs = (header.split(b"=", 1) for header in header_list.split(b",") if header)
        headers = [(name.decode(), None if content == b"NULL" else content) for name, content in pairs]
        lines.print_record(offset, lines.Record(partition, key, value, headers))


if __name__ == "__main__":
    lines.run(produce, consume)
