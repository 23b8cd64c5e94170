"""confluent-kafka (librdkafka) behind the line protocol."""

import sys
import threading
from collections.abc import Iterator

import line_protocol as lines
from confluent_kafka import Consumer, KafkaError, KafkaException, Producer


def produce(server: str, topic: str, codec: str, flushes: Iterator[list[lines.Record]]) -> None:
    producer = Producer({"bootstrap.servers": server, "compression.type": codec, "enable.idempotence": True})
    outcomes: list[KafkaError | None] = []
    for records in flushes:
        outcomes.clear()
        for r in records:
            producer.produce(
                topic, r.value, r.key, r.partition, headers=r.headers, on_delivery=lambda error, _: outcomes.append(error)
            )
        producer.flush()
        for error in outcomes:
            if error is not None:
                raise KafkaException(error)
        lines.print_acked(len(outcomes))


def consume(server: str, topic: str, group: str, stop: threading.Event) -> None:
    consumer = Consumer(
        {
            "bootstrap.servers": server,
            "group.id": group,
            "auto.offset.reset": "earliest",
            "check.crcs": True,
            "session.timeout.ms": lines.SESSION_TIMEOUT_MS,
            "heartbeat.interval.ms": lines.HEARTBEAT_INTERVAL_MS,
            "auto.commit.interval.ms": lines.COMMIT_INTERVAL_MS,
        }
    )
    consumer.subscribe(
        [topic],
        on_assign=lambda _, assigned: lines.print_assigned(each.partition for each in assigned),
        on_revoke=lambda *_: lines.print_assigned([]),
    )
    while not stop.is_set():
        m = consumer.poll(0.1)
        if m is None:
            continue
        if m.error() is None:
            lines.print_record(m.offset(), lines.Record(m.partition(), m.key(), m.value(), m.headers() or []))
        elif m.error().fatal():
            raise KafkaException(m.error())
        else:
            print(m.error(), file=sys.stderr)
    consumer.close()


if __name__ == "__main__":
    lines.run(produce, consume)
