package dev.headrace.systemtests.interop;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.systemtests.fixtures.BrokerUnderTest;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Settings of the Java client that change what it asks of a broker. */
@Tag("heavy")
class JavaClientFeaturesTest {
    private static final Map<String, Object> COOPERATIVE =
            Map.of("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());

    @AutoClose
    private static final Broker broker = BrokerUnderTest.start();

    @AutoClose
    private final WireClient wire = new WireClient(broker);

    private final WireTopic topic = WireTopic.create(wire, 4);
    private final List<Member> members = new ArrayList<>();

    @AfterEach
    void closeMembers() {
        members.forEach(member -> member.consumer.close());
    }

    @Test
    void cooperativeMemberGivesUpOnlyThePartitionsThatMove() {
        var first = new Member(COOPERATIVE);
        pollUntilEachHolds(4);

        var second = new Member(COOPERATIVE);
        pollUntilEachHolds(2);

        assertThat(first.revoked).containsExactlyInAnyOrderElementsOf(second.consumer.assignment());
        assertThat(second.revoked).isEmpty();
    }

    @Test
    void staticMemberComesBackToItsPartitionsWithoutARebalance() {
        var stays = new Member(Map.of("group.instance.id", "stays"));
        var leaves = new Member(Map.of("group.instance.id", "returns"));
        pollUntilEachHolds(2);
        Set<TopicPartition> held = leaves.consumer.assignment();
        int generation = stays.consumer.groupMetadata().generationId();
        stays.revoked.clear();

        leaves.consumer.close();
        members.remove(leaves);
        var returned = new Member(Map.of("group.instance.id", "returns"));
        pollUntilEachHolds(2);

        assertThat(returned.consumer.assignment()).isEqualTo(held);
        assertThat(returned.consumer.groupMetadata().generationId()).isEqualTo(generation);
        assertThat(stays.revoked).isEmpty();
    }

    @Test
    void staticMemberIsFencedByItsSuccessor() {
        var old = new Member(Map.of("group.instance.id", "one"));
        pollUntilEachHolds(4);

        var successor = new Member(Map.of("group.instance.id", "one"));
        eventually("the successor takes over").until(() -> successor.poll() == 4);

        assertThatThrownBy(() -> eventually("the fence").until(() -> old.poll() < 0))
                .isInstanceOf(FencedInstanceIdException.class);
    }

    @Test
    void consumerGroupProtocolIsServed() {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", broker.bootstrap(), "group.id", topic.name(), "group.protocol", "consumer");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic.name()));

            eventually("the assignment").until(() -> {
                consumer.poll(Duration.ofMillis(20));
                return consumer.assignment().size() == 4;
            });
        }
    }

    private void pollUntilEachHolds(int partitions) {
        eventually("each member holds " + partitions + " partitions")
                .untilAsserted(() ->
                        assertThat(members.stream().map(Member::poll).toList()).containsOnly(partitions));
    }

    private final class Member implements ConsumerRebalanceListener {
        final KafkaConsumer<String, String> consumer;
        final List<TopicPartition> revoked = new ArrayList<>();

        Member(Map<String, Object> overrides) {
            Map<String, Object> settings = new HashMap<>(overrides);
            settings.put("bootstrap.servers", broker.bootstrap());
            settings.put("group.id", topic.name());
            settings.put("heartbeat.interval.ms", 100);
            settings.put("fetch.max.wait.ms", 100);
            settings.put("enable.auto.commit", false);
            consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
            consumer.subscribe(List.of(topic.name()), this);
            members.add(this);
        }

        /** Returns how many partitions it then holds. */
        int poll() {
            consumer.poll(Duration.ofMillis(20));
            return consumer.assignment().size();
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            revoked.addAll(partitions);
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}
    }
}
