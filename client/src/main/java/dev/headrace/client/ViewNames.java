package dev.headrace.client;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The views that are fetched in place of topics with tags. The application knows only the topics. */
record ViewNames(Map<String, String> viewByTopic) {
    static final ViewNames NONE = new ViewNames(Map.of());

    /** They came with kafka-clients 4. */
    private static final boolean HAS_NEXT_OFFSETS = Stream.of(ConsumerRecords.class.getMethods())
            .anyMatch(method -> method.getName().equals("nextOffsets"));

    TopicPartition fetched(TopicPartition claimed) {
        String view = viewByTopic.get(claimed.topic());
        return view == null ? claimed : new TopicPartition(view, claimed.partition());
    }

    /** The same records, under the names of the topics that were claimed. */
    @SuppressWarnings("removal") // The only constructor of kafka-clients 3.
    <K, V> ConsumerRecords<K, V> asClaimed(ConsumerRecords<K, V> fetched) {
        if (viewByTopic.isEmpty()) {
            return fetched;
        }
        Map<String, String> topicByView = new HashMap<>();
        viewByTopic.forEach((topic, view) -> topicByView.put(view, topic));
        Map<TopicPartition, List<ConsumerRecord<K, V>>> records = new LinkedHashMap<>();
        for (TopicPartition partition : fetched.partitions()) {
            TopicPartition claimed = claimed(partition, topicByView);
            List<ConsumerRecord<K, V>> renamed = new ArrayList<>();
            fetched.records(partition).forEach(record -> renamed.add(in(claimed.topic(), record)));
            records.put(claimed, renamed);
        }
        if (!HAS_NEXT_OFFSETS) {
            return new ConsumerRecords<>(records);
        }
        Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>();
        fetched.nextOffsets().forEach((partition, offset) -> next.put(claimed(partition, topicByView), offset));
        return new ConsumerRecords<>(records, next);
    }

    private static TopicPartition claimed(TopicPartition fetched, Map<String, String> topicByView) {
        return new TopicPartition(topicByView.getOrDefault(fetched.topic(), fetched.topic()), fetched.partition());
    }

    private static <K, V> ConsumerRecord<K, V> in(String topic, ConsumerRecord<K, V> record) {
        return new ConsumerRecord<>(
                topic,
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.timestampType(),
                record.serializedKeySize(),
                record.serializedValueSize(),
                record.key(),
                record.value(),
                record.headers(),
                record.leaderEpoch());
    }
}
