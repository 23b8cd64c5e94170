package dev.headrace.coordinator;

import static dev.headrace.coordinator.GroupScenario.GROUP;
import static org.apache.kafka.common.protocol.Errors.GROUP_ID_NOT_FOUND;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.NON_EMPTY_GROUP;
import static org.apache.kafka.common.protocol.Errors.POLICY_VIOLATION;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AdministrationTest {
    private final GroupScenario group = new GroupScenario();
    private final Client a = group.client("a");
    private final Client b = group.client("b");

    @AfterEach
    void theLogRebuildsTheState() {
        group.assertLogRebuildsState();
    }

    @Test
    void describingShowsMetadataAndAssignmentsOnlyWhileStable() {
        group.stabilize(a);
        var stable = group.describe(GROUP);
        assertThat(List.of(stable.protocolType(), stable.protocolData())).containsExactly("consumer", "range");
        assertThat(stable.members().get(0).clientHost()).isEqualTo("/127.0.0.1");
        assertThat(stable.members().get(0).memberMetadata()).isEqualTo(a.metadata);
        assertThat(stable.members().get(0).memberAssignment()).isEqualTo(a.synced.assignment());

        b.join();

        var joining = group.describe(GROUP);
        assertThat(joining.protocolData()).isEmpty();
        assertThat(joining.members()).hasSize(2).allMatch(member -> member.memberMetadata().length == 0);
        assertThat(joining.members().get(0).memberAssignment()).isEqualTo(a.synced.assignment());
    }

    @Test
    void aMissingGroupIsDeadAndFromVersionSixGroupIdNotFound() {
        var old = group.answer(group.coordinator.describe(GROUP, (short) 5));

        assertThat(old.groupState()).isEqualTo("Dead");
        assertThat(old.errorCode()).isZero();
        assertThat(group.describe(GROUP).errorCode()).isEqualTo(GROUP_ID_NOT_FOUND.code());
    }

    @Test
    void listingFiltersByStateAndTypeInAnyCase() {
        group.stabilize(a);
        b.groupId = "simple";
        b.commit("orders", 1);

        assertThat(group.list(new ListGroupsRequestData().setTypesFilter(List.of("Classic"))))
                .containsExactly(GROUP, "simple");
        assertThat(group.list(new ListGroupsRequestData().setStatesFilter(List.of(" STABLE "))))
                .containsExactly(GROUP);
        assertThat(group.list(new ListGroupsRequestData().setTypesFilter(List.of("consumer"))))
                .isEmpty();
    }

    @Test
    void deletingGetsNonEmptyGroupThenSucceedsThenGroupIdNotFound() {
        group.stabilize(a);
        a.commit("orders", 1);
        assertThat(delete()).isEqualTo(NON_EMPTY_GROUP);
        a.leave();
        b.joinOnce();

        assertThat(delete()).isEqualTo(NONE);

        assertThat(delete()).isEqualTo(GROUP_ID_NOT_FOUND);
        assertThat(group.committed("orders")).isEqualTo(-1);
        assertThat(group.log.liveKeyCount()).isZero();
        assertThat(group.scheduler.pendingTasks()).isZero();
    }

    @Test
    void tooManyGroupsGetPolicyViolation() {
        var crowded = new GroupScenario();
        var requests = IntStream.range(0, GroupTable.MAX_GROUPS)
                .mapToObj(i -> crowded.coordinator.commitOffsets(
                        GroupScenario.commitRequest("orders", 0, 1).setGroupId("g" + i), (short) 9))
                .toList();
        crowded.answer(requests.get(requests.size() - 1));

        assertThat(crowded.client("a").commit("orders", 1)).isEqualTo(POLICY_VIOLATION);
        assertThat(crowded.client("a").join().joinError()).isEqualTo(POLICY_VIOLATION);
        assertThat(crowded.commit(GroupScenario.commitRequest("orders", 0, 2).setGroupId("g0"), 9))
                .containsExactly(NONE);
    }

    @Test
    void aGroupsPartitionNeverChanges() {
        assertThat(GroupCoordinator.partitionFor("billing", 50)).isEqualTo(9);
        assertThat("polygenelubricants".hashCode()).isEqualTo(Integer.MIN_VALUE);
        assertThat(GroupCoordinator.partitionFor("polygenelubricants", 50)).isZero();
    }

    private Errors delete() {
        return Errors.forCode(group.answer(group.coordinator.delete(GROUP)).errorCode());
    }
}
