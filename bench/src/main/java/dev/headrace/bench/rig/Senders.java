package dev.headrace.bench.rig;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The stock producers of a workload, for which a refused record is a failure. One thread feeds them all. */
final class Senders implements AutoCloseable {
    private final Contender contender;
    private final List<Producer<byte[], byte[]>> producers = new ArrayList<>();
    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private final Callback onAck = (metadata, error) -> {
        if (error != null) {
            failure.compareAndSet(null, error);
        }
    };

    Senders(Subject subject, Workload workload) {
        contender = subject.contender();
        Map<String, Object> settings = new HashMap<>(subject.clientSettings());
        settings.putAll(workload.producerSettings());
        var bytes = new ByteArraySerializer();
        while (producers.size() < workload.producers()) {
            producers.add(new KafkaProducer<>(settings, bytes, bytes));
        }
    }

    void learnLeaders(String topic) {
        producers.forEach(producer -> producer.partitionsFor(topic));
    }

    /** The record's number picks its producer, as {@link ReadCheck} expects. */
    void send(int number, ProducerRecord<byte[], byte[]> record) {
        requireNoRefusal();
        var unused = producers.get(number % producers.size()).send(record, onAck);
    }

    /** The producers' delivery timeout bounds this. */
    void awaitAcks() {
        producers.forEach(Producer::flush);
        requireNoRefusal();
    }

    private void requireNoRefusal() {
        if (failure.get() != null) {
            throw new IllegalStateException(contender + " refused a record", failure.get());
        }
    }

    @Override
    public void close() {
        producers.forEach(producer -> producer.close(Duration.ZERO));
    }
}
