"""confluent-kafka (librdkafka) behind the line protocol."""

import sys
import threading
from collections.abc import Iterator, Mapping

import line_protocol as lines
from confluent_kafka import Consumer, KafkaError, KafkaException, Producer, TopicPartition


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
    timing = {"session.timeout.ms": lines.SESSION_TIMEOUT_MS, "heartbeat.interval.ms": lines.HEARTBEAT_INTERVAL_MS}
    _read(server, topic, group, timing, stop)


def member(server: str, subscription: str, group: str, instance_id: str | None, stop: threading.Event) -> None:
    static = {} if instance_id is None else {"group.instance.id": instance_id}
    _read(server, subscription, group, {"group.protocol": "consumer", **static}, stop)


def _read(server: str, subscription: str, group: str, membership: Mapping[str, object], stop: threading.Event) -> None:
    consumer = Consumer(
        {
            "bootstrap.servers": server,
            "group.id": group,
            "auto.offset.reset": "earliest",
            "check.crcs": True,
            "auto.commit.interval.ms": lines.COMMIT_INTERVAL_MS,
            **membership,
        }
    )
    held: set[tuple[str, int]] = set()

    def hold(gained: list[TopicPartition], lost: list[TopicPartition]) -> None:
        held.update((each.topic, each.partition) for each in gained)
        held.difference_update((each.topic, each.partition) for each in lost)
        if gained or lost:
            lines.print_assigned(index for _, index in held)

    consumer.subscribe(
        [subscription], on_assign=lambda _, gained: hold(gained, []), on_revoke=lambda _, lost: hold([], lost)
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
    lines.run(produce, consume, member, _read)
