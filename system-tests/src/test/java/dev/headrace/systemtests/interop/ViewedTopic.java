package dev.headrace.systemtests.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.IntPredicate;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes the one partition of a view's source, and knows what the view has to show. */
final class ViewedTopic implements AutoCloseable {
    static final Map<String, String> BY_TAG = Map.of("view.tags", "de,fr");
    static final Map<String, String> BY_EXPRESSION = Map.of("view.where", "value.amount > 100");
    static final String STALE = "stale";

    private record Wanted(Message message, boolean aborted) {}

    private final String name;
    private final boolean transactional;
    private final Map<CompressionType, Producer<String, String>> producers = new EnumMap<>(CompressionType.class);
    private final List<Wanted> wanted = new ArrayList<>();
    private int sentCount;

    ViewedTopic(String bootstrap, String name, boolean transactional) {
        this.name = name;
        this.transactional = transactional;
        for (CompressionType codec : CompressionType.values()) {
            Map<String, Object> settings = new HashMap<>(Map.of(
                    "bootstrap.servers",
                    bootstrap,
                    "compression.type",
                    codec.name,
                    "batch.size",
                    200_000,
                    "linger.ms",
                    1_000));
            if (transactional) {
                settings.put("transactional.id", name + "-" + codec);
            }
            var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
            producers.put(codec, producer);
            if (transactional) {
                producer.initTransactions();
            }
        }
    }

    /** In each codec, batches of which one record matches, most do, none does and all do. */
    void writeEveryKindOfBatch() throws Exception {
        for (CompressionType codec : CompressionType.values()) {
            write(codec, 20, i -> i == 7);
            if (transactional) {
                write(codec, 5, i -> i % 2 == 0, true);
            }
            write(codec, 60, i -> i % 10 != 9);
            write(codec, 5, i -> false);
            write(codec, 3, i -> true);
        }
    }

    /** Records that match until compaction removes them, each in a batch with one that stays. */
    void writeStaleRecords() throws Exception {
        for (CompressionType codec : CompressionType.values()) {
            var unused = producers.get(codec).send(record("overwritten", "{\"amount\":500,\"" + STALE + "\":1}", "de"));
            write(codec, 1, i -> codec.id % 2 == 0);
        }
        var unused = producers.get(CompressionType.NONE).send(record("overwritten", "{\"amount\":0}", "us"));
    }

    /** Each of them ends without a match. librdkafka can take the eleventh such reply for an error. */
    void writeGapOfTwelveFetches() throws Exception {
        String value = " ".repeat(900_000) + "{\"amount\":5}";
        for (int i = 0; i < 12 * 5; i++) {
            var unused = producers.get(CompressionType.ZSTD).send(record("large", value, "us"));
        }
        write(CompressionType.ZSTD, 1, i -> false);
    }

    void write(CompressionType codec, int count, IntPredicate matches) throws Exception {
        write(codec, count, matches, false);
    }

    private void write(CompressionType codec, int count, IntPredicate matches, boolean abort) throws Exception {
        Producer<String, String> producer = producers.get(codec);
        if (transactional) {
            producer.beginTransaction();
        }
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        List<Future<RecordMetadata>> acks = new ArrayList<>();
        for (int i = 0; i < count; i++, sentCount++) {
            String value = "{\"amount\":" + (matches.test(i) ? 500 : 5) + ",\"note\":\"record " + sentCount + "\"}";
            records.add(record("key-" + sentCount, value, matches.test(i) ? (i % 2 == 0 ? "de" : "fr") : "us"));
            acks.add(producer.send(records.get(i)));
        }
        producer.flush();
        for (int i = 0; i < count; i++) {
            long offset = acks.get(i).get().offset();
            if (matches.test(i)) {
                var tag = new Message.Header("tag", i % 2 == 0 ? "de" : "fr");
                wanted.add(new Wanted(
                        new Message(
                                0, offset, records.get(i).key(), records.get(i).value(), List.of(tag)),
                        abort));
            }
        }
        if (abort) {
            producer.abortTransaction();
        } else if (transactional) {
            producer.commitTransaction();
        }
    }

    private ProducerRecord<String, String> record(String key, String value, String tag) {
        var record = new ProducerRecord<>(name, 0, key, value);
        record.headers().add("tag", tag.getBytes(UTF_8));
        return record;
    }

    List<Message> shown(boolean readCommitted) {
        return wanted.stream()
                .filter(one -> !(readCommitted && one.aborted()))
                .map(Wanted::message)
                .toList();
    }

    @Override
    public void close() {
        producers.values().forEach(Producer::close);
    }
}
