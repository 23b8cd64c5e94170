"""A transactional librdkafka application: confluent_relay.py SERVERS

It copies each record of `requests` to `debits` and `credits`, and commits its position in the same transaction.
It aborts once, after sending, on each value that ends in 7.
"""

import sys
from collections.abc import Callable

from confluent_kafka import Consumer, KafkaException, Message, Producer, TopicPartition

TIMEOUT_S = 30


def retrying(call: Callable[[], object]) -> None:
    while True:
        try:
            call()
            return
        except KafkaException as failure:
            if not failure.args[0].retriable():
                raise
            print("retrying:", failure, file=sys.stderr)


def relay(request: Message, consumer: Consumer, producer: Producer, failed: set[bytes]) -> bool:
    """Returns whether the open transaction was committed. If not, it has to be aborted."""
    try:
        for topic in ("debits", "credits"):
            producer.produce(topic, request.value(), request.key())
        offsets = [TopicPartition(request.topic(), request.partition(), request.offset() + 1)]
        retrying(lambda: producer.send_offsets_to_transaction(offsets, consumer.consumer_group_metadata(), TIMEOUT_S))
        if request.value().endswith(b"7") and request.value() not in failed:
            failed.add(request.value())
            producer.flush()
            return False
        retrying(lambda: producer.commit_transaction(TIMEOUT_S))
        return True
    except KafkaException as failure:
        # produce() answers _STATE once an earlier record of the transaction has failed.
        if not failure.args[0].txn_requires_abort() and failure.args[0].name() != "_STATE":
            raise
        print("aborting:", failure, file=sys.stderr)
        return False


def main(servers: str) -> None:
    # Once the group's coordinator is gone from Metadata, send_offsets_to_transaction looks for the next only when some
    # connection changes state (https://github.com/confluentinc/librdkafka/issues/5511). Closing idle ones sees to that.
    producer = Producer({"bootstrap.servers": servers, "transactional.id": "relay", "connections.max.idle.ms": 3000})
    retrying(lambda: producer.init_transactions(TIMEOUT_S))
    reading = {"group.id": "relay", "auto.offset.reset": "earliest", "enable.auto.commit": False}
    consumer = Consumer({"bootstrap.servers": servers, "fetch.wait.max.ms": 50, **reading})
    consumer.subscribe(["requests"])
    failed: set[bytes] = set()
    while True:
        request = consumer.poll()
        if request.error() is None:
            producer.begin_transaction()
            if not relay(request, consumer, producer, failed):
                retrying(lambda: producer.abort_transaction(TIMEOUT_S))
                consumer.seek(TopicPartition(request.topic(), request.partition(), request.offset()))
        elif request.error().fatal():
            raise KafkaException(request.error())
        else:
            print(request.error(), file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1])
