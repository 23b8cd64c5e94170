package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.FetchScenarios.fetch;
import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.TestBatch.T0;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static dev.headrace.systemtests.differential.TestBatch.record;
import static dev.headrace.systemtests.differential.TestBatch.values;
import static org.apache.kafka.common.protocol.ApiKeys.PRODUCE;

import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Produce with well-formed batches. Each scenario ends by reading back what was stored. */
final class ProduceScenarios {
    static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");

    private ProduceScenarios() {}

    static Request produce(Topic topic, TestBatch batch) {
        return produce(topic, 0, batch);
    }

    static Request produce(Topic topic, int partition, TestBatch batch) {
        return produce(fields("topic: ?, partitionData: [?]", topic, partition(partition, batch)));
    }

    static Request produce(Fields... topics) {
        return request(PRODUCE, "acks: -1, timeoutMs: 60000, topicData: ?", List.of(topics));
    }

    private static Fields partition(int index, TestBatch batch) {
        return fields("index: ?, records: ?", index, batch.records());
    }

    @Scenario(PRODUCE)
    static void acks(Script s) {
        Topic topic = s.createTopic("t", 1);
        s.compare("all", produce(topic, batch("a", "b")));
        s.compare("leader", produce(topic, batch("c")).with("acks: 1"));
        s.compareUnanswered("none", produce(topic, batch("d")).with("acks: 0"));
        s.compareUnanswered(
                "none, to a missing partition", produce(topic, 7, batch("x")).with("acks: 0"));
        s.compare("two", produce(topic, batch("x")).with("acks: 2"));
        s.compare("minus two", produce(topic, batch("x")).with("acks: -2"));
        s.compare("two, to a missing topic", produce(Topic.MISSING, batch("x")).with("acks: 2"));
        s.compare("last", produce(topic, batch("e")));
        s.compare("stored", fetch(topic, 0));
    }

    @Scenario(PRODUCE)
    static void destinations(Script s) {
        Topic topic = s.createTopic("t", 2);
        s.compare("missing topic", produce(Topic.MISSING, batch("x")));
        s.compare("illegal topic", produce(Topic.ILLEGAL, batch("x")));
        s.compare("missing partition", produce(topic, 2, batch("x")));
        s.compare("negative partition", produce(topic, -1, batch("x")));
        s.compare("internal topic", produce(s.offsetsTopic(), batch("none", record(T0, "k", "v"))));
        s.compare("no topics", produce());
        s.compare("no partitions", produce(fields("topic: ?", topic)));
        s.compare(
                "good and bad together",
                produce(
                        fields(
                                "topic: ?, partitionData: [?, ?, ?]",
                                topic,
                                partition(1, batch("a")),
                                partition(9, batch("x")),
                                partition(0, batch("b", "c"))),
                        fields("topic: ?, partitionData: [?]", Topic.MISSING, partition(0, batch("x")))));
        s.compare("stored in 0", fetch(topic, 0));
        s.compare("stored in 1", fetch(topic, FetchScenarios.at(1, 0)));
        s.compare(
                "one partition twice",
                produce(fields(
                        "topic: ?, partitionData: [?, ?]", topic, partition(1, batch("d")), partition(1, batch("e")))));
    }

    @Scenario(PRODUCE)
    static void codecs(Script s) {
        Topic topic = s.createTopic("t", 1);
        Header[] headers = {
            new RecordHeader("h", new byte[] {1}), new RecordHeader("h", null), new RecordHeader("é", new byte[0])
        };
        for (String codec : CODECS) {
            s.compare(
                    codec,
                    produce(
                            topic,
                            batch(
                                    codec,
                                    record(T0, "key", "value"),
                                    record(T0 - 5, null, null),
                                    new SimpleRecord(T0 + 5, new byte[0], new byte[0], headers))));
        }
        s.compare("stored", fetch(topic, 0));
    }

    @Scenario(value = PRODUCE, newestOnly = true)
    static void recompression(Script s) {
        for (String target : List.of("uncompressed", "gzip", "snappy", "lz4", "zstd")) {
            Topic topic = s.createTopic(target, 1, "compression.type=" + target);
            long producerId = s.newProducerId();
            int sequence = 0;
            for (String codec : CODECS) {
                TestBatch batch = batch(codec, values("a", "b")).from(producerId, 0, sequence);
                s.compare(codec + " to " + target, produce(topic, batch));
                sequence += 2;
            }
            s.compare("stored as " + target, fetch(topic, 0));
        }
    }

    @Scenario(PRODUCE)
    static void createTime(Script s) {
        Topic topic = s.createTopic("t", 1);
        long nextYear = T0 + Duration.ofDays(365).toMillis();
        for (String codec : List.of("none", "gzip")) {
            TestBatch two = batch(codec, values("a", "b"));
            s.compare(codec + ", no timestamp", produce(topic, batch(codec, record(-1, null, "a"))));
            s.compare(
                    codec + ", far in the future",
                    produce(topic, batch(codec, record(T0, null, "a"), record(nextYear, null, "b"))));
            s.compare(
                    codec + ", maximum too low",
                    produce(topic, two.edit(b -> b.putLong(TestBatch.MAX_TIMESTAMP, T0 - 9))));
            s.compare(
                    codec + ", maximum too high",
                    produce(topic, two.edit(b -> b.putLong(TestBatch.MAX_TIMESTAMP, nextYear))));
            s.compare(codec + ", marked as append time", produce(topic, two.flagged(TestBatch.LOG_APPEND_TIME)));
        }
        s.compare("stored", fetch(topic, 0));
    }

    @Scenario(PRODUCE)
    static void logAppendTime(Script s) {
        Topic topic = s.createTopic("t", 1, "message.timestamp.type=LogAppendTime");
        TestBatch retried = batch("a").from(s.newProducerId(), 0, 0);
        long first = appendTimeMs(s.compare("first", produce(topic, retried)));
        long again = appendTimeMs(s.compare("duplicate", produce(topic, retried)));
        s.observe("a duplicate has the time of its original", first == again);
        s.compare("compressed", produce(topic, batch("lz4", values("b", "c"))));
        s.compare("far in the future", produce(topic, batch("none", record(Long.MAX_VALUE, null, "d"))));
        s.compare("marked as append time", produce(topic, batch("e").flagged(TestBatch.LOG_APPEND_TIME)));
        Reply stored = s.compare("stored", fetch(topic, 0));
        s.observe(
                "the stored time is the one in the reply",
                stored.number("/responses/0/partitions/0/batches/0/maxTimestamp") == first);
    }

    private static long appendTimeMs(Reply reply) {
        return reply.number("/responses/0/partitionResponses/0/logAppendTimeMs");
    }

    @Scenario(PRODUCE)
    static void topicLimits(Script s) {
        Topic topic = s.createTopic(
                "t",
                1,
                "cleanup.policy=compact",
                "max.message.bytes=300",
                "message.timestamp.before.max.ms=" + Duration.ofDays(2).toMillis());
        SimpleRecord good = record(T0, "k", "v");
        SimpleRecord keyless = record(T0, null, "v");
        SimpleRecord old = record(1000, "k", "v");
        for (String codec : List.of("none", "gzip")) {
            s.compare(codec + ", keys", produce(topic, batch(codec, good, record(T0, "k", null))));
            s.compare(codec + ", no keys", produce(topic, batch(codec, keyless, good, keyless)));
            s.compare(codec + ", too old", produce(topic, batch(codec, good, old)));
            s.compare(codec + ", no key and too old", produce(topic, batch(codec, keyless, old)));
            s.compare(codec + ", large", produce(topic, batch(codec, record(T0, "k", "v".repeat(1000)))));
        }
        int overhead = batch("none", record(T0, "k", "v".repeat(200))).sizeBytes() - 200;
        s.compare("at the limit", produce(topic, batch("none", record(T0, "k", "v".repeat(300 - overhead)))));
        s.compare("a byte more", produce(topic, batch("none", record(T0, "k", "v".repeat(301 - overhead)))));
        s.compare("stored", fetch(topic, 0));
    }

    @Scenario(value = PRODUCE, newestOnly = true)
    static void sizeLimits(Script s) {
        Topic plain = s.createTopic("plain", 1);
        s.compare("over the default limit", produce(plain, batch("v".repeat(1_048_588))));
        Topic inflating = s.createTopic("inflating", 1, "compression.type=uncompressed", "max.message.bytes=300");
        s.compare("too large once recompressed", produce(inflating, batch("gzip", values("v".repeat(1000)))));
        Topic small = s.createTopic("small", 1, "segment.bytes=1048576", "max.message.bytes=3000000");
        s.compare("larger than a segment", produce(small, batch("v".repeat(1_100_000))));
    }

    @Scenario(value = PRODUCE, newestOnly = true)
    static void minimumInSync(Script s) {
        Topic topic = s.createTopic("t", 1, "min.insync.replicas=2");
        s.compare("all", produce(topic, batch("a")));
        s.compare("leader", produce(topic, batch("b")).with("acks: 1"));
    }
}
