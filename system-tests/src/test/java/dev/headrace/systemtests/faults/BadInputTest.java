package dev.headrace.systemtests.faults;

import static dev.headrace.systemtests.faults.Requests.PRODUCE_VERSION;
import static dev.headrace.systemtests.faults.Requests.batchOf;
import static dev.headrace.systemtests.faults.Requests.produceRequest;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.WireClient;
import dev.headrace.systemtests.load.Worker;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Bad input to a real process. After each case nothing of it is stored, and a bystander that never retries or
 * reconnects is still writing and reading.
 */
class BadInputTest {
    private static final int MAX_BATCH_BYTES = 16 << 20;
    private static final int KEY_AT = 4;
    private static final int VERSION_AT = 6;

    private static HeadraceBroker broker;
    private static WireClient bystanderConnection;
    private static Worker bystander;

    private final String topic = "target-" + UUID.randomUUID();
    private WireClient client;

    @BeforeAll
    static void startBrokerAndBystander() {
        broker = HeadraceBroker.start();
        bystanderConnection = new WireClient(broker);
        Requests.createTopic(bystanderConnection, "bystander", 1, Map.of());
        bystander = new Worker("bystander", () -> {
            String value = UUID.randomUUID().toString();
            long offset = Requests.append(bystanderConnection, "bystander", value);
            assertThat(Requests.fetch(bystanderConnection, "bystander", offset)).containsExactly(value);
            // Leaves the cores to the test.
            LockSupport.parkNanos(5_000_000);
            return true;
        });
    }

    @AfterAll
    static void stopCleanly() {
        try (var node = broker;
                var connection = bystanderConnection) {
            bystander.close();
            assertThat(node.stop()).isZero();
            assertThat(node.log())
                    .as("a client's mistake is not the node's error")
                    .doesNotContain("ERROR");
        }
    }

    @BeforeEach
    void connect() {
        client = new WireClient(broker);
        Requests.createTopic(client, topic, 1, Map.of("max.message.bytes", Integer.toString(MAX_BATCH_BYTES)));
    }

    @AfterEach
    void nothingWasStoredAndNobodyWasDisturbed() {
        client.close();
        bystander.awaitSteps(2);
        try (var fresh = new WireClient(broker)) {
            assertThat(Requests.append(fresh, topic, "good")).as("first offset").isZero();
            assertThat(Requests.fetch(fresh, topic, 0)).containsExactly("good");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -1, 0, 1, 7, (100 << 20) + 1, Integer.MAX_VALUE})
    void impossibleFrameSizeClosesTheConnection(int sizeBytes) {
        byte[] frame = goodFrame();
        ByteBuffer.wrap(frame).putInt(0, sizeBytes);

        assertClosedBy(frame);
    }

    @Test
    void requestCutAtAnyByteClosesTheConnection() {
        byte[] whole = goodFrame();
        for (int length = Integer.BYTES; length < whole.length; length++) {
            byte[] frame = Arrays.copyOf(whole, length);
            ByteBuffer.wrap(frame).putInt(0, length - Integer.BYTES);

            assertClosedBy(frame);
        }
    }

    @Test
    void clientThatHangsUpInsideAFrameIsDropped() {
        byte[] whole = goodFrame();
        client.sendRaw(Arrays.copyOf(whole, whole.length - 1));
        client.finishSending();

        assertThat(client.awaitClosed()).isTrue();
    }

    @Test
    void clientThatStallsInsideALargeFrameHoldsUpNobody() {
        byte[] start = goodFrame();
        ByteBuffer.wrap(start).putInt(0, 100 << 20);
        client.sendRaw(start);

        bystander.awaitSteps(20);
        client.finishSending();
        assertThat(client.awaitClosed()).isTrue();
    }

    @ParameterizedTest(name = "key {0}, version {1}")
    @CsvSource({"-1, 0", "9999, 0", "32767, 32767", "0, -1", "0, 99", "1, 99", "52, 0"})
    void unknownKeyOrVersionClosesTheConnection(short key, short version) {
        byte[] frame = goodFrame();
        ByteBuffer.wrap(frame).putShort(KEY_AT, key).putShort(VERSION_AT, version);

        assertClosedBy(frame);
    }

    @Test
    void apiVersionsFromTheFutureIsToldWhichVersionsExist() {
        byte[] frame = WireClient.frame(new ApiVersionsRequestData(), 3, 7, "future");
        ByteBuffer.wrap(frame).putShort(VERSION_AT, (short) 99);
        client.sendRaw(frame);

        var reply = (ApiVersionsResponseData) client.receive(new WireClient.Sent(ApiKeys.API_VERSIONS, (short) 0, 7));
        assertThat(Errors.forCode(reply.errorCode())).isEqualTo(Errors.UNSUPPORTED_VERSION);
        assertThat(reply.apiKeys().find(ApiKeys.API_VERSIONS.id)).isNotNull();
    }

    /** Each frame is a key, a version, a correlation id, a client id, and then the start of a body. */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "client id longer than the frame,    0003 0001 00000001 7fff 41",
        "two billion topics,                 0003 0001 00000001 0000 7fffffff",
        "two billion topics as a varint,     0003 000c 00000001 0000 00 ffffffff07",
        "varint without an end,              0003 000c 00000001 0000 00 ffffffffffffffff",
        "two billion tagged fields,          0003 000c 00000001 0000 ffffffff07",
        "tagged field of two gigabytes,      0003 000c 00000001 0000 01 05 ffffffff07",
        "negative count of topics,           0000 0008 00000001 0000 ffff ffff 00001000 fffffffe",
        "two billion partitions,             0000 0008 00000001 0000 ffff ffff 00001000 00000001 000141 7fffffff",
        "records of two gigabytes,           0000 0008 00000001 0000 ffff ffff 00001000 00000001 000141 00000001 00000000 7fffffff",
        "group assignment of two gigabytes,  000e 0000 00000001 0000 000141 00000001 000141 00000001 000141 7fffffff",
    })
    void lengthBeyondTheFrameClosesTheConnection(String claim, String hex) {
        byte[] body = HexFormat.of().parseHex(hex.replace(" ", ""));

        assertClosedBy(ByteBuffer.wrap(new byte[Integer.BYTES + body.length])
                .putInt(body.length)
                .put(body)
                .array());
    }

    @Test
    void flippedBitFailsTheChecksum() {
        MemoryRecords records = batchOf("value");
        int lastLetter = records.sizeInBytes() - 2;
        records.buffer().put(lastLetter, (byte) 'd');

        assertRefused(records, Errors.CORRUPT_MESSAGE);
    }

    @Test
    void oversizedBatchIsRefused() {
        assertRefused(batchOf("x".repeat(MAX_BATCH_BYTES)), Errors.MESSAGE_TOO_LARGE);
    }

    @ParameterizedTest
    @EnumSource(names = {"GZIP", "SNAPPY", "LZ4", "ZSTD"})
    void decompressionBombIsRefused(CompressionType codec) {
        MemoryRecords bomb = BadBatches.zeros(codec, 256);
        assertThat(bomb.sizeInBytes()).isLessThan(MAX_BATCH_BYTES);

        assertRefused(bomb, Errors.MESSAGE_TOO_LARGE);
    }

    @ParameterizedTest
    @EnumSource(CompressionType.class)
    void recordThatClaimsTwoGigabytesIsRefused(CompressionType codec) {
        assertRefused(
                BadBatches.hugeClaim(codec), Errors.INVALID_RECORD, Errors.CORRUPT_MESSAGE, Errors.MESSAGE_TOO_LARGE);
    }

    @Test
    void snappyBlockThatClaimsTwoGigabytesIsRefused() {
        byte[] block = HexFormat.of().parseHex("f0ffffff07" + "00".repeat(32));

        assertRefused(
                BadBatches.around(CompressionType.SNAPPY, block),
                Errors.INVALID_RECORD,
                Errors.CORRUPT_MESSAGE,
                Errors.MESSAGE_TOO_LARGE);
    }

    @ParameterizedTest
    @EnumSource(CompressionType.class)
    void garbageUnderAGoodChecksumIsRefused(CompressionType codec) {
        byte[] garbage = HexFormat.of().parseHex("0badc0de".repeat(16));

        assertRefused(BadBatches.around(codec, garbage), Errors.INVALID_RECORD, Errors.CORRUPT_MESSAGE);
    }

    private byte[] goodFrame() {
        return WireClient.frame(produceRequest(topic, batchOf("bad")), PRODUCE_VERSION, 1, "bad");
    }

    private static void assertClosedBy(byte[] bytes) {
        try (var connection = new WireClient(broker)) {
            connection.sendRaw(bytes);
            assertThat(connection.awaitClosed())
                    .as("closed by %s", HexFormat.of().formatHex(bytes))
                    .isTrue();
        }
    }

    private void assertRefused(MemoryRecords records, Errors... acceptable) {
        var reply = Requests.produce(client, topic, records);

        assertThat(Errors.forCode(reply.errorCode())).as("%s", reply).isIn((Object[]) acceptable);
        assertThat(reply.errorMessage()).isNotBlank();
        assertThat(Requests.fetch(client, topic, 0))
                .as("read on the same connection")
                .isEmpty();
    }
}
