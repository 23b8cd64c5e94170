package dev.headrace.protocol.records;

import static dev.headrace.protocol.Batches.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.management.ThreadMXBean;
import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Refusal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BatchCheckerTest {
    private static final long NOW_MS = 1_000_000;
    private static final long LIMIT_BYTES = 1 << 20;
    private static final BatchRules ANY = rules(false, BatchRules.Timestamps.ANY_CREATE_TIME, null);

    private final BatchChecker checker = new BatchChecker();

    private static BatchRules rules(boolean keyRequired, BatchRules.Timestamps timestamps, Compression compression) {
        return new BatchRules(1 << 20, keyRequired, timestamps, compression);
    }

    private static ByteBuf batch(CompressionType codec, SimpleRecord... records) {
        return copy(MemoryRecords.withRecords(Compression.of(codec).build(), records));
    }

    private static ByteBuf copy(MemoryRecords records) {
        return Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(records.sizeInBytes())
                .put(records.buffer())
                .flip());
    }

    private static List<Record> readAsAClient(ByteBuf batch) {
        List<Record> records = new ArrayList<>();
        MemoryRecords.readableRecords(batch.nioBuffer()).batches().forEach(read -> {
            read.ensureValid();
            read.forEach(records::add);
        });
        return records;
    }

    private boolean check(ByteBuf batch, BatchRules rules) {
        BatchEnvelope.check(batch, 0, batch.readableBytes(), (short) 13);
        return checker.check(batch, 0, rules, NOW_MS, LIMIT_BYTES);
    }

    private Errors errorOf(ByteBuf batch) {
        return catchThrowableOfType(Refusal.class, () -> check(batch, ANY)).error();
    }

    @ParameterizedTest
    @EnumSource
    void aGoodBatchPassesUntouched(CompressionType codec) {
        Header[] headers = {new RecordHeader("h", new byte[3]), new RecordHeader("empty", null)};
        ByteBuf batch = batch(codec, record(7, "k", null), new SimpleRecord(5, null, new byte[100_000], headers));
        ByteBuf original = Unpooled.copiedBuffer(batch);

        assertThat(check(batch, ANY)).isTrue();
        assertThat(batch).isEqualTo(original);
    }

    @Test
    void checkingAnUncompressedBatchAllocatesNothing() {
        ByteBuf batch = batch(CompressionType.NONE, record(1, "k", "v"), record(2, "k", "w"));
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int checks = 10_000;
        check(batch, ANY);

        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < checks; i++) {
            check(batch, ANY);
        }

        assertThat((threads.getCurrentThreadAllocatedBytes() - before) / checks).isZero();
    }

    @Test
    void aFlippedBitIsCorruption() {
        ByteBuf batch = batch(CompressionType.NONE, record(1, "k", "value"));
        batch.setByte(batch.writerIndex() - 2, 'X');

        assertThat(errorOf(batch)).isEqualTo(Errors.CORRUPT_MESSAGE);
    }

    @Test
    void bytesAfterTheBatchAreRefusedRatherThanDropped() {
        ByteBuf batch = batch(CompressionType.NONE, record(1, "k", "v"));

        assertThat(errorOf(Unpooled.copiedBuffer(batch, batch.slice(0, 30)))).isEqualTo(Errors.INVALID_RECORD);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NONE")
    void aBombIsStoppedAtTheLimit(CompressionType codec) {
        ByteBuf bomb = batch(codec, new SimpleRecord(1, null, new byte[(int) (8 * LIMIT_BYTES)]));

        assertThatThrownBy(() -> check(bomb, ANY)).isInstanceOf(InflationLimit.class);
        assertThat(checker.inflatedBytes()).isLessThanOrEqualTo(LIMIT_BYTES + 16 * 1024);
    }

    @Test
    void aSnappyBlockCannotClaimMoreThanItCouldHold() {
        ByteBuf header = batch(CompressionType.SNAPPY, record(1, "k", "v")).slice(0, Batch.HEADER_BYTES);
        ByteBuf batch = Unpooled.buffer().writeBytes(header).writeBytes(new byte[] {-1, -1, -1, -1, 7, 0});
        batch.setInt(8, batch.readableBytes() - Batch.PREFIX_BYTES);
        Batch.seal(batch, 0);

        assertThat(errorOf(batch)).isEqualTo(Errors.INVALID_RECORD);
    }

    @Test
    void eachRecordAtFaultIsNamed() {
        var strict = rules(true, new BatchRules.Timestamps(false, 100, 100), null);
        ByteBuf batch = batch(
                CompressionType.LZ4,
                record(NOW_MS - 100, "k", "just in time"),
                record(NOW_MS, null, "no key"),
                record(NOW_MS + 101, "k", "too late"),
                record(NOW_MS - 101, "k", "too early"));

        InvalidRecords refusal = catchThrowableOfType(InvalidRecords.class, () -> check(batch, strict));

        assertThat(refusal.error()).isEqualTo(Errors.INVALID_TIMESTAMP);
        assertThat(refusal.faults()).extracting(InvalidRecords.Fault::index).containsExactly(1, 2, 3);
    }

    @Test
    void aWrongTimestampInTheHeaderIsCorrected() {
        ByteBuf batch = batch(CompressionType.GZIP, record(5, "k", "v"), record(9, "k", "v"), record(7, "k", "v"));
        Batch.stamp(batch, 0, -1, false);

        check(batch, ANY);

        assertThat(Batch.maxTimestamp(batch, 0)).isEqualTo(9);
        assertThat(readAsAClient(batch)).hasSize(3);
    }

    @Test
    void logAppendTimeReplacesEveryRecordsTime() {
        ByteBuf batch = batch(CompressionType.ZSTD, record(5, "k", "v"), record(9, "k", "v"));

        check(batch, rules(false, new BatchRules.Timestamps(true, 0, 0), null));

        assertThat(readAsAClient(batch)).extracting(Record::timestamp).containsExactly(NOW_MS, NOW_MS);
    }

    @Test
    void aBatchInAnotherCodecIsRewrittenWithItsProducer() {
        var zstdOnly = rules(
                false, BatchRules.Timestamps.ANY_CREATE_TIME, Compression.zstd().build());
        ByteBuf batch = copy(MemoryRecords.withIdempotentRecords(
                Compression.gzip().build(), 42, (short) 3, 17, record(5, "a", "1"), record(9, "b", null)));

        assertThat(check(batch, zstdOnly)).isFalse();
        ByteBuf rewritten = BatchRewriter.rewrite(batch, 0, zstdOnly);

        assertThat(check(rewritten, zstdOnly)).isTrue();
        assertThat(Batch.producerId(rewritten, 0)).isEqualTo(42);
        assertThat(Batch.lastSequence(rewritten, 0)).isEqualTo(18);
        assertThat(readAsAClient(rewritten)).isEqualTo(readAsAClient(batch));
        rewritten.release();
    }

    @Test
    void recordsThatShareAnOffsetAreNumberedAgain() {
        var builder = MemoryRecords.builder(ByteBuffer.allocate(256), Compression.NONE, TimestampType.CREATE_TIME, 0);
        builder.appendWithOffset(1, record(1, "a", "1"));
        builder.appendWithOffset(2, record(1, "b", "2"));
        ByteBuf batch = copy(builder.build());
        batch.setInt(23, 1);
        Batch.seal(batch, 0);

        assertThat(check(batch, ANY)).isFalse();
        ByteBuf rewritten = BatchRewriter.rewrite(batch, 0, ANY);

        assertThat(readAsAClient(rewritten)).extracting(Record::offset).containsExactly(0L, 1L);
        rewritten.release();
    }

    @ParameterizedTest
    @EnumSource
    void whateverPassesCanBeReadByAClient(CompressionType codec) {
        var random = new Random(codec.id);
        Header[] headers = {new RecordHeader("name", new byte[2])};
        ByteBuf good = batch(codec, record(1, "key", "value"), new SimpleRecord(2, null, new byte[9], headers));
        int refused = 0;
        for (int round = 0; round < 3_000; round++) {
            ByteBuf mangled = Unpooled.copiedBuffer(good);
            for (int flips = 1 + random.nextInt(3); flips > 0; flips--) {
                mangled.setByte(random.nextInt(Batch.PREFIX_BYTES, mangled.writerIndex()), random.nextInt());
            }
            Batch.seal(mangled, 0);
            try {
                check(mangled, ANY);
                assertThat(readAsAClient(mangled)).as("round %d", round).hasSize(2);
            } catch (Refusal expected) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 2_999);
    }

    @Test
    void aBatchOfCountlessEmptyHeadersIsTooLarge() {
        var headers = new Header[RecordScan.MAX_PARTS / 2];
        Arrays.fill(headers, new RecordHeader("", null));
        var record = new SimpleRecord(1, null, new byte[0], headers);

        assertThat(checker.check(batch(CompressionType.ZSTD, record), 0, ANY, NOW_MS, Long.MAX_VALUE))
                .isTrue();
        ByteBuf twice = batch(CompressionType.ZSTD, record, record);
        assertThat(catchThrowableOfType(Refusal.class, () -> checker.check(twice, 0, ANY, NOW_MS, Long.MAX_VALUE))
                        .error())
                .isEqualTo(Errors.MESSAGE_TOO_LARGE);
    }

    @Test
    void aTimeBefore1970IsRefusedWhereTheRecordWouldHaveToBeEncodedAgain() {
        int baseTimestampAt = 27;
        ByteBuf batch = batch(CompressionType.NONE, record(1_000, "a", "1"), record(1, "b", "2"));
        batch.setLong(baseTimestampAt, 0);
        Batch.seal(batch, 0);
        BatchRules compacted = rules(true, BatchRules.Timestamps.ANY_CREATE_TIME, null);

        assertThat(check(batch, ANY)).isTrue();
        assertThat(catchThrowableOfType(Refusal.class, () -> check(batch, compacted))
                        .error())
                .isEqualTo(Errors.INVALID_TIMESTAMP);
        assertThat(catchThrowableOfType(Refusal.class, () -> BatchRewriter.rewrite(batch, 0, ANY))
                        .error())
                .isEqualTo(Errors.INVALID_RECORD);
    }
}
