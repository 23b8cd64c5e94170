package dev.headrace.coordinator;

import static dev.headrace.coordinator.GroupScenario.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.group.GroupSettings;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a server-assigned group refuses, and its limits. */
class BeatErrorsTest {
    private final GroupScenario group = new GroupScenario();
    private final Beater a = group.beater("a");

    @Test
    void aMalformedHeartbeatCreatesNothing() {
        List<UnaryOperator<ConsumerGroupHeartbeatRequestData>> mistakes = List.of(
                request -> request.setMemberId(""),
                request -> request.setMemberId("\uFFFD".repeat(20_000)),
                request -> request.setGroupId(""),
                request -> request.setInstanceId(""),
                request -> request.setRackId(" "),
                request -> request.setMemberEpoch(-2),
                request -> request.setMemberEpoch(-3),
                request -> request.setRebalanceTimeoutMs(-1),
                request -> request.setTopicPartitions(null),
                request -> request.setSubscribedTopicNames(List.of("\uFFFD".repeat(20_000))),
                request -> request.setSubscribedTopicNames(null).setSubscribedTopicRegex(null));

        assertThat(mistakes.stream().map(a::tryOut)).containsOnly(Errors.INVALID_REQUEST);
        assertThat(a.tryOut(request -> request.setServerAssignor("sticky"))).isEqualTo(Errors.UNSUPPORTED_ASSIGNOR);
        assertThat(a.tryOut(request -> request.setMemberEpoch(3))).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(group.log.batchCount()).isZero();
    }

    @Test
    void versionZeroIsGivenAnId() {
        a.version = 0;
        a.id = "";

        assertThat(a.beat().id).isNotEmpty();
        assertThat(a.beat().owned).hasSize(4);
        assertThat(a.tryOut(request ->
                        request.setMemberEpoch(0).setTopicPartitions(List.of()).setInstanceId("new")))
                .isEqualTo(Errors.INVALID_REQUEST);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(",
                "(?=lookahead)",
                "((a{1000}){1000}){1000}",
                "(a{999,})\\Q\\E{1,999}",
                "(?i)\u1c80",
                "(?i)\\x{1c80}"
            })
    void aRegularExpressionThatIsWrongOrWouldNeverCompileIsRefused(String regex) {
        a.regex = regex;

        assertThat(a.beat().error()).isEqualTo(Errors.INVALID_REGULAR_EXPRESSION);
    }

    @Test
    void largeButReasonableRegularExpressionsAreTaken() {
        a.topics = List.of();
        a.regex = "(".repeat(900) + "t-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|orders" + ")".repeat(900);
        assertThat(a.beat().owned).hasSize(4);

        a.regex = "a".repeat(2049);
        assertThat(a.beat().error()).isEqualTo(Errors.INVALID_REGULAR_EXPRESSION);
    }

    @Test
    void aFullGroupStillTakesARestartedMember() {
        group.cluster.assigned = new GroupSettings.Assigned(1, List.of("range"), true, true);
        group.staticBeater("before", "one").beat().leave();

        assertThat(a.beat().error()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
        assertThat(group.staticBeater("after", "one").beat().owned).hasSize(4);
    }

    @Test
    void subscriptionsAreLimitedInBytesAndInRegularExpressions() {
        a.topics = IntStream.range(0, 40).mapToObj(i -> i + "x".repeat(30_000)).toList();
        assertThat(a.beat().error()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
        List<String> almostTooMany = a.topics.subList(0, 34);
        assertThat(joinUntilRefused("bytes", member -> member.topics = almostTooMany))
                .isEqualTo(32);
        assertThat(joinUntilRefused("regexes", member -> member.regex = member.id))
                .isEqualTo(100);
    }

    @Test
    void everyMemberThatIsAdmittedCanBeRemovedInOneDecision() {
        assertThat(joinUntilRefused(GROUP, member -> member.id += "x".repeat(30_000)))
                .isEqualTo(46);

        group.endMemberships();

        assertThat(group.kindAndState()).isEqualTo("consumer Empty");
    }

    @Test
    void topicsBeyondThePartitionLimitAreLeftOut() {
        group.cluster.create("wide", 149_997);
        a.topics = List.of("orders", "wide");

        assertThat(a.beat().owned).isEqualTo(group.partitionsOf("orders"));
    }

    private int joinUntilRefused(String groupId, Consumer<Beater> shape) {
        for (int admitted = 0; ; admitted++) {
            var member = group.beater("m" + admitted);
            member.groupId = groupId;
            shape.accept(member);
            if (member.beat().error() != Errors.NONE) {
                assertThat(member.error()).isEqualTo(Errors.GROUP_MAX_SIZE_REACHED);
                return admitted;
            }
        }
    }
}
