package dev.headrace.coordinator;

import static dev.headrace.coordinator.ClaimedScenario.GROUP;
import static dev.headrace.coordinator.ClaimedScenario.TIMEOUT_MS;
import static dev.headrace.coordinator.ClaimedScenario.reading;
import static dev.headrace.coordinator.ClaimedScenario.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.claimed.Order;
import dev.headrace.coordinator.claimed.Requests.Registration;
import dev.headrace.coordinator.claimed.Requests.Subscription;
import dev.headrace.coordinator.claimed.TagView;
import dev.headrace.coordinator.claimed.ViewKeeper;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.protocol.Refusal;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ClaimedTagsTest {
    private final Refusal noController = new Refusal(Errors.REQUEST_TIMED_OUT, "No controller answered");

    private final ClaimedScenario group = new ClaimedScenario();

    @Test
    void allMembersGiveTheSameTagsAndReadOneViewUnderAnyCoordinator() {
        String view = join("a", "de", "fr");
        group.failOver();

        assertThat(join("b", "fr", "de", "fr")).isEqualTo(view);
        assertThat(refused("GROUP_MISMATCH", () -> join("c", "de")))
                .contains("field=topics.tags", "it has 'de' and the group has 'de, fr'");
        assertThat(refused("GROUP_MISMATCH", () -> group.register("c", reading("orders"))))
                .contains("it has no tags");
        assertThat(refused("INVALID_REQUEST", () -> join("c"))).contains("field=topics.tags");
        assertThat(refused("INVALID_REQUEST", () -> join("c", "a,b"))).contains("'a,b' is invalid");
        assertThat(tagsOfViews()).containsExactly(Set.of("de", "fr"));
    }

    @Test
    void anEmptyGroupKeepsItsViewUntilItTakesOtherTagsAndItsOffsetsEvenThen() {
        String view = join("a", "de");
        group.commit("a", 0, group.claim("a", 0).token(), 42);
        group.leave("a");
        tidy();
        assertThat(tagsOfViews()).containsExactly(Set.of("de"));
        assertThat(join("b", "de")).isEqualTo(view);
        group.leave("b");

        assertThat(join("c", "fr")).isNotEqualTo(view);
        tidy();
        assertThat(tagsOfViews()).containsExactly(Set.of("fr"));
        assertThat(group.claim("c", 0).offset()).isEqualTo(42);
    }

    @Test
    void theViewGoesWithItsGroupButNotInADryRun() {
        join("a", "de");
        group.leave("a");

        group.answer(group.coordinator.delete(GROUP, true));
        assertThat(tagsOfViews()).hasSize(1);
        group.answer(group.coordinator.delete(GROUP, false));
        assertThat(tagsOfViews()).isEmpty();
    }

    @Test
    void theNextCoordinatorDeletesAViewThatOutlivedItsGroup() {
        join("a", "de");
        group.leave("a");
        group.views.refusal = noController;
        group.answer(group.coordinator.delete(GROUP, false));
        assertThat(tagsOfViews()).hasSize(1);

        group.views.refusal = null;
        group.failOver();
        tidy();
        assertThat(tagsOfViews()).isEmpty();
    }

    @Test
    void theViewOfAGroupThatExpiredIsDeleted() {
        join("a", "de");
        group.advanceMs(FakeCluster.SWEEP_MS + TIMEOUT_MS);

        tidy();
        assertThat(tagsOfViews()).isEmpty();
    }

    @Test
    void aDeposedCoordinatorLeavesItsSuccessorsViewAlone() {
        ViewKeeper deposed = group.keeper;
        group.failOver();
        join("a", "de");

        var unused = deposed.tidy(GROUP);
        group.scheduler.runDue();
        assertThat(tagsOfViews()).hasSize(1);
    }

    @Test
    void aRegistrationThatWasCutShortIsCompletedByItsRepeat() {
        group.views.refusal = noController;
        refused("REQUEST_TIMED_OUT", () -> join("a", "de"));
        group.views.refusal = null;
        group.failOver();

        join("a", "de");
        tidy();
        assertThat(tagsOfViews()).containsExactly(Set.of("de"));
    }

    @Test
    void aMemberWhoseViewIsRefusedHoldsNoPlace() {
        group.views.refusal = new Refusal(Errors.POLICY_VIOLATION, "Too many views");

        assertThat(refused("POLICY_VIOLATION", () -> join("a", "de"))).contains("Too many views");
        assertThat(group.overview().members()).isEmpty();
    }

    @Test
    void tagsMustBeWithinThePolicyAlsoWhenThatChanges() {
        allow("de", "fr");
        assertThat(refused("POLICY_VIOLATION", () -> join("a", "de", "es"))).contains("is read with 'de, es'");
        assertThat(refused("POLICY_VIOLATION", () -> group.register("a", reading("orders"))))
                .contains("no tags");
        assertThat(tagsOfViews()).isEmpty();
        join("a", "de");
        group.claim("a", 0);

        allow("de");
        assertThat(group.heartbeat("a").orders()).isEmpty();
        allow("fr");
        assertThat(group.heartbeat("a").orders()).singleElement().isInstanceOf(Order.Release.class);
        refused("POLICY_VIOLATION", () -> group.claim("a", 1));
    }

    /** Returns the name of the view. */
    private String join(String member, String... tags) {
        var request =
                new Registration(List.of(new Subscription("orders", List.of(tags))), null, null, TIMEOUT_MS, null);
        return group.register(member, request).views().get(0).view();
    }

    private void allow(String... tags) {
        group.cluster.rules =
                new GroupRules(group.cluster.rules.timing(), Set.of(), Set.of(tags), 1, GroupRules.Pause.NONE);
        group.clusterChanged();
    }

    private void tidy() {
        group.answer(group.keeper.tidy(GROUP));
    }

    private List<Set<String>> tagsOfViews() {
        return group.views.existing.values().stream().map(TagView::tags).toList();
    }
}
