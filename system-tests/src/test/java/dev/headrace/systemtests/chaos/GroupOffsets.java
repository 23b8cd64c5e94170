package dev.headrace.systemtests.chaos;

import static dev.headrace.systemtests.fixtures.Patience.patiently;

import dev.headrace.systemtests.load.GroupHistory;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The committed offsets of a group of any kind. */
final class GroupOffsets {
    private GroupOffsets() {}

    /** Only on a whole cluster: a coordinator that is cut off may rightly answer from what it last knew. */
    static void check(Map<String, Object> clientSettings, GroupHistory group)
            throws ExecutionException, InterruptedException {
        Map<TopicPartition, Long> floors = group.floors(group.partitions());
        try (Admin admin = Admin.create(clientSettings)) {
            group.checkCommitted(floors, of(admin, group.name()));
        }
    }

    static Map<TopicPartition, OffsetAndMetadata> of(Admin admin, String group)
            throws ExecutionException, InterruptedException {
        return admin.listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get();
    }

    /** Once the writers have finished. */
    static void awaitEnd(GroupHistory group, Runnable requireNoFailure) {
        patiently("the last commits of " + group.name()).until(() -> {
            requireNoFailure.run();
            return group.hasCommittedAll();
        });
    }
}
