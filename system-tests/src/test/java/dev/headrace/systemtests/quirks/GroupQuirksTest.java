package dev.headrace.systemtests.quirks;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static dev.headrace.systemtests.quirks.WireMember.opaque;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.headrace.systemtests.fixtures.BrokerUnderTest;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupQuirksTest {
    private static final AtomicInteger GROUPS = new AtomicInteger();

    @AutoClose
    private static final Broker broker = BrokerUnderTest.start();

    private final String group = "group-" + GROUPS.incrementAndGet();

    @AutoClose
    private final WireClient wire = new WireClient(broker);

    @AutoClose
    private final WireMember leader = new WireMember(broker, group);

    @AutoClose
    private final WireMember follower = new WireMember(broker, group);

    @BeforeEach
    void awaitCoordinator() {
        var find = new FindCoordinatorRequestData().setKey(group);
        var describe = new DescribeGroupsRequestData().setGroups(List.of(group));
        eventually("the coordinator serves")
                .until(() ->
                        wire.call(find, 3, FindCoordinatorResponseData.class).errorCode() == 0
                                && wire.call(describe, 5, DescribeGroupsResponseData.class)
                                                .groups()
                                                .get(0)
                                                .errorCode()
                                        == 0);
    }

    /** sarama fails on a partition that the reply leaves out, and kafkajs and librdkafka on one with an error. */
    @ParameterizedTest
    @ValueSource(ints = {1, 4, 7})
    void offsetsNeverCommittedAreListedAsMinusOneWithoutError(int version) {
        var topic = WireTopic.create(wire, 2);
        var asked = new OffsetFetchRequestTopic().setName(topic.name()).setPartitionIndexes(List.of(0, 1));

        var reply = wire.call(
                new OffsetFetchRequestData().setGroupId(group).setTopics(List.of(asked)),
                version,
                OffsetFetchResponseData.class);

        assertThat(Errors.forCode(reply.errorCode())).isEqualTo(Errors.NONE);
        assertThat(reply.topics().get(0).partitions())
                .extracting(
                        each -> tuple(each.partitionIndex(), each.committedOffset(), Errors.forCode(each.errorCode())))
                .containsExactlyInAnyOrder(tuple(0, -1L, Errors.NONE), tuple(1, -1L, Errors.NONE));
    }

    /** Unless told otherwise, all consumers of librdkafka, of kafkajs or of sarama have one and the same client id. */
    @ParameterizedTest
    @ValueSource(ints = {1, 9})
    void consumersWithTheSameClientIdAndSettingsAreSeparateMembers(int version) {
        leaderAlone();

        follower.sendJoin(version);
        leader.awaitRebalance();
        var round = leader.sendJoin(version).awaitJoin();
        follower.awaitJoin();

        assertThat(follower.id()).isNotEqualTo(leader.id());
        assertThat(round.members())
                .extracting(JoinGroupResponseMember::memberId)
                .containsExactlyInAnyOrder(leader.id(), follower.id());
    }

    /** Every client gives up its partitions before it rejoins; an early reply would give a partition two readers. */
    @Test
    void joinIsHeldUntilEveryMemberHasRejoined() {
        int generation = leaderAlone();

        follower.sendJoin();
        leader.awaitRebalance();
        var leaders = leader.sendJoin().awaitJoin();
        var followers = follower.awaitJoin();

        assertThat(List.of(leaders, followers))
                .extracting(JoinGroupResponseData::generationId, JoinGroupResponseData::leader)
                .containsOnly(tuple(generation + 1, leader.id()));
        assertThat(leaders.members()).hasSize(2);
        assertThat(followers.members()).isEmpty();
    }

    /** The Java client heartbeats from a thread of its own, so a stuck consumer keeps its session and never rejoins. */
    @Test
    void joinIsHeldNoLongerThanTheRebalanceTimeout() {
        leader.withRebalanceTimeoutMs(3_000);
        leaderAlone();

        var round = follower.withRebalanceTimeoutMs(3_000).sendJoin().awaitJoin();

        assertThat(round.leader()).isEqualTo(follower.id());
        assertThat(round.members())
                .extracting(JoinGroupResponseMember::memberId)
                .containsExactly(follower.id());
        assertThat(leader.heartbeat()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    /** Java offers range and cooperative-sticky, librdkafka range and roundrobin; Connect's metadata is its own. */
    @Test
    void leaderGetsEachMembersUnchangedMetadataForAProtocolThatAllSupport() {
        leader.offering("of leader", "sticky", "range");
        leaderAlone();

        var round = joinedBy(follower.offering("of follower", "roundrobin", "range"));

        assertThat(round.protocolName()).isEqualTo("range");
        assertThat(round.members())
                .extracting(JoinGroupResponseMember::memberId, JoinGroupResponseMember::metadata)
                .containsExactlyInAnyOrder(
                        tuple(leader.id(), opaque("of leader/range")),
                        tuple(follower.id(), opaque("of follower/range")));
    }

    /** In every client the follower syncs first, having nothing to compute, and takes an empty reply as no partitions. */
    @Test
    void followersSyncIsHeldUntilTheLeadersAndGetsItsAssignmentUnchanged() {
        leaderAlone();
        joinedBy(follower);

        follower.sendSync(Map.of());
        // A round trip through the coordinator, so that the follower's request is there first.
        assertThat(leader.heartbeat()).isEqualTo(Errors.NONE);
        leader.sendSync(Map.of(leader, "for leader", follower, "for follower"));

        assertThat(follower.awaitSync()).isEqualTo(opaque("for follower"));
        assertThat(leader.awaitSync()).isEqualTo(opaque("for leader"));
    }

    /** A cooperative consumer (Java, librdkafka) hands over partitions by rejoining with fewer owned (KIP-429). */
    @Test
    void followerRejoiningWithChangedMetadataStartsANewRound() {
        leaderAlone();
        int generation = joinedBy(follower).generationId();
        leader.sendSync(Map.of(leader, "one", follower, "two")).awaitSync();
        follower.sendSync(Map.of()).awaitSync();
        assertThat(follower.sendJoin().awaitJoin().generationId())
                .as("with the same metadata")
                .isEqualTo(generation);

        var round = joinedBy(follower.offering("changed", "range"));

        assertThat(round.generationId()).isEqualTo(generation + 1);
        assertThat(round.members())
                .extracting(JoinGroupResponseMember::metadata)
                .contains(opaque("changed/range"));
    }

    /** Makes a stable group of one, and returns its generation. */
    private int leaderAlone() {
        int generation = leader.sendJoin().awaitJoin().generationId();
        leader.sendSync(Map.of(leader, "everything")).awaitSync();
        return generation;
    }

    /** Runs the round that this member's join starts, and returns the leader's reply. */
    private JoinGroupResponseData joinedBy(WireMember member) {
        member.sendJoin();
        leader.awaitRebalance();
        var round = leader.sendJoin().awaitJoin();
        member.awaitJoin();
        return round;
    }
}
