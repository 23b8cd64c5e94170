package dev.headrace.server.api.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.replication.LoneNode;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Caller;
import dev.headrace.server.groups.Groups;
import java.net.InetAddress;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The coordinator here leads nothing, so NOT_COORDINATOR shows that a request reached it. */
class RepeatedNamesTest {
    private final LoneNode node = new LoneNode();
    private final FakeScheduler thread = new FakeScheduler();
    private final GroupCoordinator coordinator = new Groups(node.replicas, thread, thread, thread).coordinator();

    @AfterEach
    void stop() {
        node.close();
    }

    private Call call(int version) {
        var caller = new Caller(KafkaPrincipal.ANONYMOUS, InetAddress.getLoopbackAddress(), "default");
        return new Call((short) version, "test", caller, thread, 0, Runnable::run);
    }

    private static OffsetFetchRequestGroup group(String id, int mentions) {
        var topic =
                new OffsetFetchRequestTopics().setName("orders").setPartitionIndexes(Collections.nCopies(mentions, 0));
        return new OffsetFetchRequestGroup().setGroupId(id).setTopics(List.of(topic));
    }

    private Errors fetch(OffsetFetchRequestGroup... groups) {
        var reply = new OffsetFetchHandler(coordinator)
                .handle(new OffsetFetchRequestData().setGroups(List.of(groups)), call(9));
        thread.runDue();
        return Errors.forCode(reply.join().groups().get(0).errorCode());
    }

    @Test
    void offsetsAreNotFetchedOverAndOver() {
        int limit = OffsetFetchHandler.MAX_REPEATED_PARTITIONS;
        assertThat(fetch(group("a", limit + 1), group("b", 1))).isEqualTo(Errors.NOT_COORDINATOR);
        assertThat(fetch(group("a", limit + 1), group("b", 2))).isEqualTo(Errors.INVALID_REQUEST);
        assertThat(fetch(group("a", 1), group("a", 1))).isEqualTo(Errors.INVALID_REQUEST);
    }

    @Test
    void aGroupThatIsNamedOverAndOverIsDescribedOnce() {
        var reply = new DescribeGroupsHandler(coordinator)
                .handle(new DescribeGroupsRequestData().setGroups(List.of("a", "b", "a", "a", "b", "a")), call(6));
        thread.runDue();

        assertThat(reply.join().groups()).extracting(group -> group.groupId()).containsExactly("a", "b");
    }
}
