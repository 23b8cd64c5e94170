"""kafka-python behind the line protocol."""

import logging
import threading
from collections.abc import Iterable, Iterator

import line_protocol as lines
from kafka import ConsumerRebalanceListener, KafkaConsumer, KafkaProducer, TopicPartition


def produce(server: str, topic: str, codec: str, flushes: Iterator[list[lines.Record]]) -> None:
    producer = KafkaProducer(
        bootstrap_servers=server, acks="all", linger_ms=20, compression_type=None if codec == "none" else codec
    )
    for records in flushes:
        sent = [producer.send(topic, r.value, r.key, r.headers, r.partition) for r in records]
        lines.print_acked(len([future.get() for future in sent]))
    producer.close()


class PrintAssignments(ConsumerRebalanceListener):
    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        lines.print_assigned([])

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        lines.print_assigned(each.partition for each in assigned)


def consume(server: str, topic: str, group: str, stop: threading.Event) -> None:
    consumer = KafkaConsumer(
        bootstrap_servers=server,
        group_id=group,
        auto_offset_reset="earliest",
        session_timeout_ms=lines.SESSION_TIMEOUT_MS,
        heartbeat_interval_ms=lines.HEARTBEAT_INTERVAL_MS,
        auto_commit_interval_ms=lines.COMMIT_INTERVAL_MS,
    )
    consumer.subscribe([topic], listener=PrintAssignments())
    while not stop.is_set():
        for messages in consumer.poll(timeout_ms=1000).values():
            for m in messages:
                lines.print_record(m.offset, lines.Record(m.partition, m.key, m.value, m.headers))
    consumer.close()


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    lines.run(produce, consume)
