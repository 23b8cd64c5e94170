package dev.headrace.coordinator;

import static dev.headrace.coordinator.GroupScenario.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.steer.Announcement;
import dev.headrace.coordinator.steer.Announcer;
import dev.headrace.coordinator.steer.Held;
import dev.headrace.coordinator.steer.HolderMap;
import dev.headrace.coordinator.steer.Seek;
import dev.headrace.protocol.PartitionId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seek, policy and the holder map, on a fake clock. Node 1 coordinates, and node 2 leads "orders". */
class ControlTest {
    private static final ClientIdentity A = new ClientIdentity("a", "/127.0.0.1", "User:a");

    private final GroupScenario group = new GroupScenario();
    private final Client a = group.client("a");
    private final PartitionId first =
            new PartitionId(group.cluster.topic("orders").id(), 0);
    private final List<Announcement> delivered = new ArrayList<>();
    private final Announcer announcer = new Announcer(1, group.coordinator, this::deliver);
    private ClusterImage image = formed();
    private HolderMap leader = newLeader();
    private boolean reachable = true;

    ControlTest() {
        group.coordinator.watchHolders(announcer);
        follow();
    }

    @Test
    void aSeekIsOneBatchAndRefusesTheOldMembership() {
        assignAll(a);
        int batches = group.log.batchCount();

        seek(7);

        assertThat(group.log.batchCount()).isEqualTo(batches + 1);
        assertThat(a.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        var old = GroupScenario.commitRequest("orders", 0, 99).setMemberId(a.id);
        assertThat(group.commit(old.setGenerationIdOrMemberEpoch(a.generation), 9))
                .containsExactly(Errors.UNKNOWN_MEMBER_ID);
        assertThat(group.committed("orders")).isEqualTo(7);
        group.assertLogRebuildsState();
    }

    @ParameterizedTest(name = "in a server-assigned group: {0}")
    @ValueSource(booleans = {false, true})
    void aStaticMemberThatReturnsStillOwningPartitionsIsMadeToStartAfresh(boolean serverAssigned) {
        if (serverAssigned) {
            group.reconcile(group.beater("other"));
        }
        Client returning = group.staticClient("instance");
        var subscription = new ConsumerProtocolSubscription().setTopics(List.of("orders"));
        subscription
                .ownedPartitions()
                .add(new ConsumerProtocolSubscription.TopicPartition()
                        .setTopic("orders")
                        .setPartitions(List.of(0)));
        returning.metadata = MessageUtil.toVersionPrefixedBytes((short) 3, subscription);

        assertThat(returning.joinOnce().joinError()).isEqualTo(Errors.MEMBER_ID_REQUIRED);

        group.gather(returning);
        assertThat(returning.joinError()).isEqualTo(Errors.NONE);
    }

    @Test
    void aGroupThatWasKeptWaitingIsAssignedOnceThePolicyIsLiftedEvenByAnotherCoordinator() {
        rule(Set.of(), 2, GroupRules.Pause.NONE);
        assignAll(a);
        assertThat(group.holders()).isEmpty();
        group.reload();
        assertThat(a.heartbeat()).isEqualTo(Errors.NONE);

        group.coordinator.resign(0);
        rule(Set.of(), 1, GroupRules.Pause.NONE);
        group.reload();

        assertThat(a.heartbeat()).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assignAll(a);
        assertThat(group.holders()).containsOnlyKeys(first);
    }

    @Test
    void aMemberKeepsWhatItHasWhenItsGroupIsTooSmall() {
        assignAll(a);
        rule(Set.of(), 2, GroupRules.Pause.NONE);

        assignAll(a);

        assertThat(group.holders()).containsOnlyKeys(first);
    }

    @Test
    void withoutAPauseNothingIsAnnounced() {
        assignAll(a);

        assertThat(delivered).isEmpty();
        assertThat(leader.mayWithhold(first)).isFalse();
    }

    @Test
    void aPausedMemberHearsItsAssignmentOnlyOnceTheLeaderHas() {
        pause();
        reachable = false;
        assignAll(a);
        assertThat(a.synced).isNull();

        reachable = true;
        group.advanceMs(200);

        assertThat(a.syncError()).isEqualTo(Errors.NONE);
        assertThat(leader.withholds(first, "orders", A)).isTrue();
        assertThat(leader.withholds(first, "orders", new ClientIdentity("b", A.host(), A.principal())))
                .isFalse();
    }

    @Test
    void aNodeThatNeverAnswersDoesNotHoldTheGroupUp() {
        pause();
        reachable = false;
        assignAll(a);

        group.advanceMs(2_500);

        assertThat(a.syncError()).isEqualTo(Errors.NONE);
    }

    @Test
    void aMemberThatHasYetToHearOfASeekStaysPausedButNotForEver() {
        pause();
        assignAll(a);

        seek(0);
        group.advanceMs(HolderMap.LINGER_MS - 1);
        assertThat(leader.held()).isEmpty();
        assertThat(leader.withholds(first, "orders", A)).isTrue();

        group.advanceMs(1);
        assertThat(leader.mayWithhold(first)).isFalse();
    }

    @Test
    void aLeaderThatRestartsServesNobodyUntilItIsToldAgain() {
        pause();
        assignAll(a);
        var stranger = new ClientIdentity("b", A.host(), A.principal());

        leader = newLeader();
        assertThat(leader.withholds(first, "orders", stranger)).isTrue();
        image = image.withNode(node(2, 1));
        follow();

        assertThat(leader.withholds(first, "orders", stranger)).isFalse();
        assertThat(leader.withholds(first, "orders", A)).isTrue();
    }

    @Test
    void aLeaderThatIsNeverToldServesAfterAWhile() {
        pause();
        leader = newLeader();

        group.advanceMs(HolderMap.MAX_START_WAIT_MS);

        assertThat(leader.withholds(first, "orders", A)).isFalse();
    }

    @Test
    void aDeposedCoordinatorIsNotHeard() {
        pause();
        leader.accept(new Announcement(0, 5, 1, List.of()));

        leader.accept(new Announcement(0, 4, 9, List.of(new Held(GROUP, A, Set.of(first)))));

        assertThat(leader.held()).isEmpty();
    }

    private void seek(long offset) {
        group.answer(group.coordinator.call(GROUP, host -> Seek.decide(host, GROUP, Map.of(first, offset), false)));
    }

    /** The member leads, and gives itself the first partition. */
    private void assignAll(Client member) {
        group.gather(member);
        var assignment = new ConsumerProtocolAssignment();
        assignment
                .assignedPartitions()
                .add(new ConsumerProtocolAssignment.TopicPartition()
                        .setTopic("orders")
                        .setPartitions(List.of(0)));
        SyncGroupRequestData sync = member.syncRequest();
        sync.assignments().get(0).setAssignment(MessageUtil.toVersionPrefixedBytes((short) 3, assignment));
        member.sync(sync);
    }

    private void rule(Set<String> topics, int minMembers, GroupRules.Pause pause) {
        group.cluster.rules = new GroupRules(group.cluster.rules.timing(), topics, Set.of(), minMembers, pause);
        group.clusterChanged();
    }

    private void pause() {
        rule(Set.of(), 1, new GroupRules.Pause(true, Set.of()));
        image = image.withGroup(GroupControls.none(GROUP).withPause(GroupControls.Pause.ALL));
        follow();
    }

    private void follow() {
        announcer.follow(image, leader.watchedTopics(image));
        group.scheduler.runDue();
    }

    private HolderMap newLeader() {
        var map = new HolderMap(group.scheduler, () -> image, () -> {});
        map.start();
        return map;
    }

    private CompletableFuture<?> deliver(ClusterNode node, Announcement announcement) {
        if (node.id() == 2) {
            if (!reachable) {
                return CompletableFuture.failedFuture(new IOException("no route"));
            }
            delivered.add(announcement);
            leader.accept(announcement);
        }
        return CompletableFuture.completedFuture(null);
    }

    private ClusterImage formed() {
        var offsets = new NewTopic(
                group.cluster.topic(Topic.OFFSETS).id(), Topic.OFFSETS, true, true, Map.of(), List.of(List.of(1)));
        var orders = new NewTopic(first.topicId(), "orders", false, false, Map.of(), List.of(List.of(2)));
        return new FormCluster("id", "name", 1, Map.of(), List.of(node(1, 0), node(2, 0)), List.of(offsets, orders))
                .applyTo(ClusterImage.EMPTY)
                .image();
    }

    private static ClusterNode node(int id, long epoch) {
        var address = new Endpoint("node" + id, 1);
        return new ClusterNode(
                id,
                epoch,
                new Uuid(9, id),
                null,
                new NodeAddresses(Map.of("default", address), address, address),
                FormatLevels.SUPPORTED);
    }
}
