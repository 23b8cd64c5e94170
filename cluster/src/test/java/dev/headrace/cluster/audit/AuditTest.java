package dev.headrace.cluster.audit;

import static dev.headrace.cluster.InMemoryCluster.OPERATOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.AuditEntry;
import dev.headrace.cluster.AuditLog;
import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.LeaderAdmin;
import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.SettingsAdmin;
import dev.headrace.cluster.controller.SettingsAdmin.Others;
import dev.headrace.cluster.controller.TopicRequest;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class AuditTest {
    private static final Deed GROUP_DELETED = new Deed("group.delete", "billing", "");

    private final InMemoryCluster cluster = new InMemoryCluster();
    private final FakeScheduler loop = new FakeScheduler();
    private final List<Command<?>> submitted = new ArrayList<>();
    private final Audit audit = new Audit(new Watched(), loop, cluster::freshId);
    private final Auditor ada = audit.as(OPERATOR, false);
    private boolean losingReplies;

    @Test
    void noImageHasAChangeWithoutItsEntry() {
        cluster.subscribe((before, after) -> assertThat(after.topic("orders") != null)
                .isEqualTo(!after.audit().entries().isEmpty()));

        create(ada, "orders");

        assertThat(entries())
                .containsExactly(AuditEntry.done(
                        loop.wallClockMs(), OPERATOR, new Deed("topic.create", "orders", "partitions=1")));
    }

    @Test
    void aCommandSentAgainIsRecordedOnceAndUndoesNothing() {
        create(ada, "orders");
        alter(ada, "num.partitions", "5");
        SettingsAdmin.alterCluster(List.of(), Others.UNSET, ada).join().require();

        cluster.submit(submitted.get(0)).join();
        assertThat(cluster.submit(submitted.get(1)).join()).isEqualTo(Outcome.DONE);

        assertThat(cluster.image().settings().given()).isEmpty();
        assertThat(entries())
                .extracting(entry -> entry.deed().detail())
                .containsExactly("partitions=1", "num.partitions=5", "unset all");
    }

    @Test
    void eachPartOfABatchHasItsOwnResultEvenIfTheSecondCopyGetsFurther() {
        cluster.holdCommits();
        var unused = cluster.topics().create(requests("b"), ada);
        loop.advanceMs(1);
        unused = cluster.topics().create(requests("a", "b"), ada);
        cluster.releaseCommits();
        loop.runDue();
        cluster.deleteTopic("b");

        cluster.submit(submitted.get(1)).join();

        assertThat(story())
                .containsExactly(
                        "topic.create b",
                        "topic.create a",
                        "topic.create b TOPIC_ALREADY_EXISTS x1",
                        "topic.delete b",
                        "topic.create b");
    }

    @Test
    void theElectionsOfOneTopicAreOneEntryAndThoseNotNeededAreNone() {
        var trio = new InMemoryCluster(3, Map.of());
        Topic orders = trio.createTopic("orders", 6);
        List<PartitionId> all =
                IntStream.range(0, 6).mapToObj(orders::partitionId).toList();
        for (PartitionId id : all) {
            if (trio.image().partition(id).leader() == 2) {
                trio.submit(new MoveReplicas(List.of(new MoveReplicas.Move(id, -1, List.of(1, 2, 3), 3, true))))
                        .join();
            }
        }

        new LeaderAdmin((node, asked) -> CompletableFuture.completedFuture(Map.of()))
                .electPreferred(all, trio.operator())
                .join();

        List<AuditLog.Numbered> entries = trio.image().audit().entries();
        assertThat(entries).hasSize(2);
        Deed deed = entries.get(1).entry().deed();
        assertThat(List.of(deed.action(), deed.target())).containsExactly("partition.elect-preferred", "orders");
        assertThat(deed.detail()).matches("partition \\d to node 1; partition \\d to node 1");
    }

    @Test
    void dryRunsAndRequestsThatChangeNothingLeaveNoEntry() {
        Auditor trying = audit.as(OPERATOR, true);

        create(trying, "orders", "not valid");
        alter(trying, "num.partitions", "5");
        SettingsAdmin.alterCluster(List.of(), Others.KEEP, ada).join().require();
        loop.advanceMs(Backlog.PAUSE_MS);

        assertThat(entries()).isEmpty();
        assertThat(cluster.image().topic("orders")).isNull();
    }

    @Test
    void aClientThatKeepsTryingCostsOneCommandASecondAndOneEntry() {
        create(ada, "orders");
        cluster.alterCluster(
                Map.of("max.partitions", Integer.toString(cluster.image().partitionCount())));
        submitted.clear();

        for (int i = 0; i < 3000; i++) {
            create(ada, "orders", "one-too-many");
            loop.advanceMs(1);
        }
        loop.advanceMs(Backlog.PAUSE_MS);

        assertThat(submitted).hasSize(4);
        assertThat(story())
                .hasSize(4)
                .contains("topic.create orders", "topic.create orders TOPIC_ALREADY_EXISTS x3000")
                .anyMatch(line -> line.matches("topic.create one-too-many \\w+ x3000"));
    }

    @Test
    void refusalsThatAllDifferAreCountedOnceThereAreTooMany() {
        for (int i = 0; i < Backlog.MAX_REFUSALS + 7; i++) {
            create(ada, "not valid " + i);
        }
        loop.runDue();

        assertThat(story()).hasSize(Backlog.MAX_REFUSALS + 1).endsWith("audit.overflow node 1 TOO_MANY_REFUSALS x7");
    }

    @Test
    void neitherRefusalsNorRoutinePushChangesOut() {
        AuditEntry change = AuditEntry.done(1, OPERATOR, GROUP_DELETED);
        AuditLog log = AuditLog.EMPTY.with(change);

        for (int i = 0; i < AuditLog.MAX_LESSER + 10; i++) {
            log = log.with(AuditEntry.refused(2, OPERATOR, new Deed("a", "t" + i, ""), "NO", ""))
                    .with(AuditEntry.done(2, OPERATOR, new Deed("b", "t", "", true)));
        }

        assertThat(log.entries()).hasSize(1 + 2 * AuditLog.MAX_LESSER).startsWith(new AuditLog.Numbered(1, change));
    }

    @Test
    void theOldestChangesGoByNumberAndByBytes() {
        var large = new Deed("a", "t", "é".repeat(10_000));
        AuditLog small = AuditLog.EMPTY;
        AuditLog heavy = AuditLog.EMPTY;

        for (int i = 0; i <= AuditLog.MAX_CHANGES; i++) {
            small = small.with(AuditEntry.done(1, OPERATOR, GROUP_DELETED));
            heavy = heavy.with(AuditEntry.done(1, OPERATOR, large));
        }

        assertThat(large.detail()).isEqualTo("é".repeat(510) + "...");
        assertThat(small.entries()).hasSize(AuditLog.MAX_CHANGES);
        assertThat(small.entries().get(0).number()).isEqualTo(2);
        assertThat(heavy.entries()).hasSizeBetween(AuditLog.MAX_CHANGE_BYTES / 1200, AuditLog.MAX_CHANGE_BYTES / 1024);
    }

    @Test
    void theValueOfAnUnknownSettingIsNeverKept() {
        alter(ada, "sasl.jaas.config", "hunter2");
        loop.runDue();

        assertThat(entries().toString()).contains("sasl.jaas.config").doesNotContain("hunter2");
    }

    @Test
    void aReplyWaitsForItsEntryButNotForAQuorum() {
        cluster.holdCommits();
        CompletableFuture<Void> recorded = ada.made(List.of(GROUP_DELETED));

        loop.advanceMs(Backlog.MAX_WAIT_MS - 1);
        assertThat(recorded).isNotDone();
        loop.advanceMs(1);
        assertThat(recorded).isDone();
        cluster.releaseCommits();

        assertThat(story()).containsExactly("group.delete billing");
    }

    @Test
    void entriesAreSentUntilTheyAreConfirmedAndKeptOnce() {
        losingReplies = true;
        var unused = ada.made(List.of(GROUP_DELETED));
        loop.advanceMs(Backlog.PAUSE_MS);
        losingReplies = false;
        loop.advanceMs(10 * Backlog.PAUSE_MS);

        assertThat(submitted).hasSize(3);
        assertThat(story()).containsExactly("group.delete billing");
    }

    @Test
    void aNodeThatStopsSendsWhatWaits() {
        create(ada, "not valid");
        loop.runDue();
        create(ada, "not valid");

        CompletableFuture<Void> closed = audit.close();
        loop.runDue();

        assertThat(closed).isDone();
        assertThat(story()).containsExactly("topic.create not valid INVALID_TOPIC_EXCEPTION x2");
    }

    private void create(Auditor by, String... names) {
        cluster.topics().create(requests(names), by).join();
    }

    private static List<TopicRequest> requests(String... names) {
        return Stream.of(names).map(TopicRequest::withDefaults).toList();
    }

    private static void alter(Auditor by, String name, String value) {
        SettingsAdmin.alterCluster(List.of(SettingEdit.set(name, value)), Others.KEEP, by)
                .join();
    }

    private List<AuditEntry> entries() {
        return cluster.image().audit().entries().stream()
                .map(AuditLog.Numbered::entry)
                .toList();
    }

    private List<String> story() {
        return entries().stream()
                .map(entry -> entry.deed().action() + " " + entry.deed().target()
                        + (entry.refused() == null
                                ? ""
                                : " " + entry.refused().code() + " x"
                                        + entry.refused().count()))
                .toList();
    }

    private final class Watched implements Cluster {
        @Override
        public int localNodeId() {
            return cluster.localNodeId();
        }

        @Override
        public ClusterImage image() {
            return cluster.image();
        }

        @Override
        public Subscription subscribe(Listener listener) {
            return cluster.subscribe(listener);
        }

        @Override
        public <R> CompletableFuture<R> submit(Command<R> command) {
            submitted.add(command);
            CompletableFuture<R> reply = cluster.submit(command);
            return losingReplies
                    ? CompletableFuture.failedFuture(new Refusal(Errors.REQUEST_TIMED_OUT, "Lost"))
                    : reply;
        }
    }
}
