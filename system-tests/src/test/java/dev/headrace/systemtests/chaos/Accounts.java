package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.chaos.Books.Posting;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Each account is a partition, of a plain topic or a compacted one. A posting is its record's key, and no two are the
 * same, so compaction may remove aborted records and markers and nothing else.
 */
final class Accounts {
    private static final String PLAIN = "accounts";
    private static final String COMPACTED = "accounts-compacted";
    private static final int PARTITIONS_EACH = 2;
    private static final short REPLICAS = 3;
    private static final int POSTING_BYTES = 3 * Integer.BYTES + Long.BYTES;
    private static final int VALUE_BYTES = 200;

    static final List<TopicPartition> ALL = Stream.of(PLAIN, COMPACTED)
            .flatMap(topic -> IntStream.range(0, PARTITIONS_EACH).mapToObj(index -> new TopicPartition(topic, index)))
            .toList();

    private Accounts() {}

    /** Segments are short, so that transactions span them. */
    static List<NewTopic> topics() {
        return List.of(
                new NewTopic(PLAIN, PARTITIONS_EACH, REPLICAS).configs(Map.of("segment.ms", "3000")),
                new NewTopic(COMPACTED, PARTITIONS_EACH, REPLICAS)
                        .configs(Map.of(
                                "segment.ms", "1000",
                                "cleanup.policy", "compact",
                                "min.cleanable.dirty.ratio", "0.01",
                                "delete.retention.ms", "1000")));
    }

    static ProducerRecord<byte[], byte[]> recordOf(Posting posting) {
        ByteBuffer key = ByteBuffer.allocate(POSTING_BYTES);
        key.putInt(posting.teller()).putInt(posting.number());
        key.putInt(posting.account()).putLong(posting.amount());
        TopicPartition account = ALL.get(posting.account());
        return new ProducerRecord<>(account.topic(), account.partition(), key.array(), new byte[VALUE_BYTES]);
    }

    static Posting postingOf(ConsumerRecord<byte[], byte[]> record) {
        ByteBuffer key = ByteBuffer.wrap(record.key());
        return new Posting(key.getInt(), key.getInt(), key.getInt(), key.getLong());
    }
}
