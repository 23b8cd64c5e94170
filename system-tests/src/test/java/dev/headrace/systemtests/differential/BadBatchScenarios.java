package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.FetchScenarios.fetch;
import static dev.headrace.systemtests.differential.ProduceScenarios.produce;
import static dev.headrace.systemtests.differential.TestBatch.BASE_OFFSET;
import static dev.headrace.systemtests.differential.TestBatch.COUNT;
import static dev.headrace.systemtests.differential.TestBatch.LAST_OFFSET_DELTA;
import static dev.headrace.systemtests.differential.TestBatch.LEADER_EPOCH;
import static dev.headrace.systemtests.differential.TestBatch.LENGTH;
import static dev.headrace.systemtests.differential.TestBatch.MAGIC;
import static dev.headrace.systemtests.differential.TestBatch.RECORDS;
import static dev.headrace.systemtests.differential.TestBatch.T0;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static dev.headrace.systemtests.differential.TestBatch.record;
import static dev.headrace.systemtests.differential.TestBatch.values;
import static org.apache.kafka.common.protocol.ApiKeys.PRODUCE;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Produce with batches that no correct client builds. Each scenario ends by reading back what was stored. */
final class BadBatchScenarios {
    // Positions within the first record of an uncompressed batch whose values are short.
    private static final int RECORD_LENGTH = RECORDS;
    private static final int KEY_LENGTH = RECORDS + 4;
    private static final int VALUE_LENGTH = RECORDS + 5;
    private static final int HEADER_COUNT = RECORDS + 7;

    private BadBatchScenarios() {}

    @Scenario(PRODUCE)
    static void framing(Script s) {
        Topic topic = s.createTopic("t", 1);
        BiConsumer<String, TestBatch> send = (label, batch) -> s.compare(label, produce(topic, batch));
        TestBatch good = batch("a", "b");
        // Null records cannot be compared: Kafka neither replies nor closes the connection.
        send.accept("no bytes", good.cutTo(0));
        send.accept("cut before the length", good.cutTo(5));
        send.accept("cut in the header", good.cutTo(30));
        send.accept("cut in the records", good.cutTo(good.sizeBytes() - 1));
        send.accept("two batches", good.followedBy(good));
        send.accept("negative length", good.damage(b -> b.putInt(LENGTH, -1)));
        send.accept("tiny length", good.damage(b -> b.putInt(LENGTH, 4)));
        send.accept(
                "length below a header", good.damage(b -> b.putInt(LENGTH, 20)).cutTo(32));
        send.accept("huge length", good.damage(b -> b.putInt(LENGTH, Integer.MAX_VALUE - 20)));
        send.accept("wrong checksum", good.damage(b -> b.put(RECORDS + 6, (byte) 'z')));
        send.accept("future format", good.damage(b -> b.put(MAGIC, (byte) 3)));
        send.accept("negative format", good.damage(b -> b.put(MAGIC, (byte) -1)));
        for (byte magic = 0; magic < 2; magic++) {
            send.accept(
                    "format " + magic, TestBatch.of(MemoryRecords.withRecords(magic, Compression.NONE, values("a"))));
        }
        s.compare("stored", fetch(topic, 0));
        send.accept("bytes after the batch", good.cutTo(good.sizeBytes() + 5));
        send.accept("half a batch after the batch", good.followedBy(good.cutTo(40)));
    }

    @Scenario(PRODUCE)
    static void headers(Script s) {
        Topic topic = s.createTopic("t", 1);
        for (String codec : List.of("none", "gzip")) {
            BiConsumer<String, TestBatch> send =
                    (label, batch) -> s.compare(codec + ", " + label, produce(topic, batch));
            TestBatch good = batch(codec, values("a", "b"));
            send.accept("base offset not zero", good.damage(b -> b.putLong(BASE_OFFSET, 5)));
            send.accept("leader epoch set", good.damage(b -> b.putInt(LEADER_EPOCH, 42)));
            send.accept("count zero", good.edit(b -> b.putInt(COUNT, 0)));
            send.accept("count negative", good.edit(b -> b.putInt(COUNT, -1)));
            send.accept("count above the offsets", good.edit(b -> b.putInt(COUNT, 3)));
            send.accept("last offset negative", good.edit(b -> b.putInt(LAST_OFFSET_DELTA, -1)));
            send.accept("last offset too high", good.edit(b -> b.putInt(LAST_OFFSET_DELTA, 9)));
            send.accept(
                    "fewer records than declared",
                    good.edit(b -> b.putInt(COUNT, 3).putInt(LAST_OFFSET_DELTA, 2)));
            send.accept(
                    "more records than declared",
                    good.edit(b -> b.putInt(COUNT, 1).putInt(LAST_OFFSET_DELTA, 0)));
            send.accept("control batch", good.flagged(TestBatch.CONTROL));
            send.accept("producer without a sequence", good.from(s.newProducerId(), 0, -1));
        }
        s.compare("unknown codec", produce(topic, batch("a").flagged(7)));
        s.compare("stored", fetch(topic, 0));
    }

    @Scenario(PRODUCE)
    static void contents(Script s) {
        Topic topic = s.createTopic("t", 1);
        BiConsumer<String, TestBatch> send = (label, batch) -> s.compare(label, produce(topic, batch));
        TestBatch good = batch("a", "b");
        // Lengths are zigzag varints: 2n stands for n, and 2n - 1 for -n.
        send.accept("record too long", good.edit(b -> b.put(RECORD_LENGTH, (byte) 120)));
        send.accept("record too short", good.edit(b -> b.put(RECORD_LENGTH, (byte) 4)));
        send.accept("record length negative", good.edit(b -> b.put(RECORD_LENGTH, (byte) 9)));
        send.accept("key too long", good.edit(b -> b.put(KEY_LENGTH, (byte) 120)));
        send.accept("value too long", good.edit(b -> b.put(VALUE_LENGTH, (byte) 120)));
        send.accept("header count negative", good.edit(b -> b.put(HEADER_COUNT, (byte) 1)));
        send.accept("header count too high", good.edit(b -> b.put(HEADER_COUNT, (byte) 120)));
        send.accept("last record cut", good.resizedBy(-2));
        send.accept("bytes after the last record", good.resizedBy(3));
        for (int codec = 1; codec <= 4; codec++) {
            String name = ProduceScenarios.CODECS.get(codec);
            send.accept("not really " + name, good.flagged(codec));
            send.accept(name + " cut short", batch(name, values("a", "b")).resizedBy(-12));
        }
        s.compare("stored", fetch(topic, 0));
    }

    @Scenario(PRODUCE)
    static void offsetsOutOfStep(Script s) {
        Topic topic = s.createTopic("t", 1);
        for (String codec : List.of("none", "gzip")) {
            var builder = MemoryRecords.builder(
                    ByteBuffer.allocate(256), Compression.of(codec).build(), TimestampType.CREATE_TIME, 0);
            builder.appendWithOffset(0, record(T0, null, "a"));
            builder.appendWithOffset(5, record(T0, null, "b"));
            s.compare(codec, produce(topic, TestBatch.of(builder.build()).edit(b -> b.putInt(LAST_OFFSET_DELTA, 1))));
            if (codec.equals("none")) {
                s.compare("stored", fetch(topic, 0));
            }
        }
    }
}
