package dev.headrace.protocol.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Batches;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.fuzz.FuzzTarget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.ByteBufferOutputStream;
import org.apache.kafka.common.utils.internals.CloseableIterator;

/**
 * A produced batch is refused, or else keeps its topic's rules and reads the same to Kafka's consumer, to the
 * {@link RecordCursor}, and after it is rewritten. An input is a byte of flags for the rules, one for the harness, and
 * the batch.
 */
public final class BatchFuzz implements FuzzTarget {
    static final int KEYS = 1;
    static final int APPEND_TIME = 2;
    static final int LIMITED_PAST = 4;
    static final int LIMITED_FUTURE = 8;
    static final int RECOMPRESS = 16;

    /** The length and the checksum are put right. */
    static final int SEAL = 1;

    /** The records are given plain and compressed here, so that changes to them get past the codec. */
    static final int COMPRESS = 2;

    private static final long NOW_MS = FakeScheduler.START_WALL_CLOCK_MS;
    private static final long RANGE_MS = 60_000;
    private static final int INFLATION_LIMIT_BYTES = 64 << 10;

    /** LZ4 takes two buffers of up to 4 MiB, in each of the eight readers here. */
    private static final int CODEC_BYTES = 8 * (8 << 20);

    private static final int CODEC_AT = 22;

    /** A record as a consumer sees it: its key, its value, and each header's name and value. */
    private record Seen(long timestampMs, List<ByteBuffer> fields) {}

    @Override
    public List<byte[]> samples() {
        Header[] headers = {new RecordHeader("tag", new byte[] {'a'}), new RecordHeader("none", null)};
        SimpleRecord[] records = {
            Batches.record(NOW_MS, "key", "value"),
            new SimpleRecord(NOW_MS - 1, new byte[1], null, headers),
            Batches.record(NOW_MS + 1, "long", "x".repeat(200))
        };
        var samples = new ArrayList<byte[]>();
        for (CompressionType type : CompressionType.values()) {
            Compression codec = Compression.of(type).build();
            byte[] plain = bytes(MemoryRecords.withIdempotentRecords(Compression.NONE, 7, (short) 0, 0, records));
            plain[CODEC_AT] |= type.id;
            for (int rules : new int[] {0, KEYS | LIMITED_PAST, APPEND_TIME | RECOMPRESS, LIMITED_FUTURE}) {
                samples.add(FuzzTarget.input(bytes(MemoryRecords.withRecords(codec, records)), rules, SEAL));
                samples.add(FuzzTarget.input(plain, rules, SEAL | COMPRESS));
            }
            var bomb = new SimpleRecord(NOW_MS, new byte[type == CompressionType.NONE ? 1 : INFLATION_LIMIT_BYTES]);
            samples.add(FuzzTarget.input(bytes(MemoryRecords.withRecords(codec, bomb)), 0, SEAL));
        }
        return samples;
    }

    static byte[] bytes(MemoryRecords records) {
        return ByteBufUtil.getBytes(Unpooled.wrappedBuffer(records.buffer()));
    }

    @Override
    public long allowedBytes(byte[] input) {
        return CODEC_BYTES + 256L * (input.length + INFLATION_LIMIT_BYTES);
    }

    @Override
    public void run(byte[] input) throws IOException {
        if (input.length < 2) {
            return;
        }
        BatchRules rules = rules(input[0]);
        ByteBuf batch = prepare(Arrays.copyOfRange(input, 2, input.length), input[1]);
        var checker = new BatchChecker();
        boolean storable;
        try {
            BatchEnvelope.check(batch, 0, batch.readableBytes(), ApiKeys.PRODUCE.latestVersion());
            storable = checker.check(batch, 0, rules, NOW_MS, INFLATION_LIMIT_BYTES);
        } catch (Refusal refused) {
            return;
        }
        assertThat(checker.inflatedBytes()).isLessThanOrEqualTo(INFLATION_LIMIT_BYTES);
        List<Seen> records = consume(batch, storable);
        assertKeepsRules(records, rules);
        assertThat(Batch.maxTimestamp(batch, 0))
                .isEqualTo(records.stream().mapToLong(Seen::timestampMs).reduce(-1, Math::max));
        if (storable) {
            assertThat(walk(batch)).as("what the cursor reads").isEqualTo(records);
        } else {
            assertRewrittenAlike(batch, rules, records);
        }
    }

    private static BatchRules rules(int flags) {
        return new BatchRules(
                1 << 20,
                (flags & KEYS) != 0,
                new BatchRules.Timestamps(
                        (flags & APPEND_TIME) != 0,
                        (flags & LIMITED_PAST) != 0 ? RANGE_MS : Long.MAX_VALUE,
                        (flags & LIMITED_FUTURE) != 0 ? RANGE_MS : Long.MAX_VALUE),
                (flags & RECOMPRESS) != 0 ? Compression.gzip().build() : null);
    }

    private static ByteBuf prepare(byte[] bytes, int flags) throws IOException {
        ByteBuf batch = Unpooled.wrappedBuffer(bytes);
        if (bytes.length < Batch.HEADER_BYTES) {
            return batch;
        }
        if ((flags & COMPRESS) != 0 && Batch.codec(batch, 0) <= CompressionType.ZSTD.id) {
            var packed = new ByteBufferOutputStream(bytes.length);
            packed.write(bytes, 0, Batch.HEADER_BYTES);
            try (OutputStream out = Compression.of(CompressionType.forId(Batch.codec(batch, 0)))
                    .build()
                    .wrapForOutput(packed, Batch.MAGIC)) {
                out.write(bytes, Batch.HEADER_BYTES, bytes.length - Batch.HEADER_BYTES);
            }
            batch = Unpooled.wrappedBuffer(packed.buffer().flip());
        }
        if ((flags & SEAL) != 0) {
            Batch.resize(batch, 0, batch.readableBytes(), Batch.recordCount(batch, 0));
            Batch.seal(batch, 0);
        }
        return batch;
    }

    private static void assertKeepsRules(List<Seen> records, BatchRules rules) {
        BatchRules.Timestamps allowed = rules.timestamps();
        long earliestMs = allowed.maxBeforeMs() == RANGE_MS ? NOW_MS - RANGE_MS : Long.MIN_VALUE;
        long latestMs = allowed.maxAfterMs() == RANGE_MS ? NOW_MS + RANGE_MS : Long.MAX_VALUE;
        for (Seen record : records) {
            assertThat(record.fields().get(0) != null || !rules.keyRequired())
                    .as("has the key that is required")
                    .isTrue();
            if (record.timestampMs() != RecordBatch.NO_TIMESTAMP) {
                assertThat(record.timestampMs()).isBetween(earliestMs, latestMs);
            }
        }
    }

    private static void assertRewrittenAlike(ByteBuf batch, BatchRules rules, List<Seen> records) throws IOException {
        ByteBuf direct;
        try {
            direct = BatchRewriter.rewrite(batch, 0, rules);
        } catch (Refusal refused) {
            return;
        }
        ByteBuf rewritten = Unpooled.wrappedBuffer(ByteBufUtil.getBytes(direct));
        assertThat(direct.release()).as("the caller had the only reference").isTrue();
        assertThat(consume(rewritten, true)).as("the rewritten records").isEqualTo(records);
        assertThat(walk(rewritten)).as("what the cursor reads").isEqualTo(records);
    }

    private static List<Seen> consume(ByteBuf bytes, boolean numberedInOrder) {
        MutableRecordBatch batch =
                MemoryRecords.readableRecords(bytes.nioBuffer()).batchIterator().next();
        batch.ensureValid();
        var all = new ArrayList<Seen>();
        try (CloseableIterator<Record> records = batch.streamingIterator(BufferSupplier.NO_CACHING)) {
            while (records.hasNext()) {
                Record record = records.next();
                if (numberedInOrder) {
                    assertThat(record.offset()).isEqualTo(all.size());
                }
                var fields = new ArrayList<>(Arrays.asList(record.key(), record.value()));
                for (Header header : record.headers()) {
                    fields.add(UTF_8.encode(header.key()));
                    fields.add(header.value() == null ? null : ByteBuffer.wrap(header.value()));
                }
                all.add(new Seen(record.timestamp(), fields));
            }
        }
        // Lookups by time read it this way.
        try (CloseableIterator<Record> skimmed = batch.skipKeyValueIterator(BufferSupplier.NO_CACHING)) {
            all.forEach(seen -> assertThat(skimmed.next().timestamp()).isEqualTo(seen.timestampMs()));
        }
        return all;
    }

    private static List<Seen> walk(ByteBuf batch) throws IOException {
        var all = new ArrayList<Seen>();
        try (var cursor = new RecordCursor()) {
            for (cursor.open(batch, 0); cursor.next(); ) {
                assertThat(cursor.offset()).isEqualTo(all.size());
                var fields = new ArrayList<ByteBuffer>();
                fields.add(field(cursor, cursor.keyAt(), cursor.keyLength()));
                fields.add(field(cursor, cursor.valueAt(), cursor.valueLength()));
                while (cursor.nextHeader()) {
                    // A consumer takes a name for text.
                    fields.add(UTF_8.encode(
                            new String(cursor.bytes(), cursor.headerNameAt(), cursor.headerNameLength(), UTF_8)));
                    fields.add(field(cursor, cursor.headerValueAt(), cursor.headerValueLength()));
                }
                all.add(new Seen(cursor.timestampMs(), fields));
            }
        }
        return all;
    }

    private static ByteBuffer field(RecordCursor cursor, int at, int length) {
        return length == RecordCursor.NULL
                ? null
                : ByteBuffer.wrap(Arrays.copyOfRange(cursor.bytes(), at, at + length));
    }
}
