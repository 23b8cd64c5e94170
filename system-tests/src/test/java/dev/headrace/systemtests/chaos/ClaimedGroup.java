package dev.headrace.systemtests.chaos;

import static dev.headrace.systemtests.fixtures.Patience.patiently;

import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.load.GroupHistory;
import dev.headrace.systemtests.load.History;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Two members that contend for every partition. */
final class ClaimedGroup implements Workload {
    private final Map<String, Object> clientSettings;
    private final GroupHistory group;
    private final Tokens tokens;
    private final List<Claimant> members;

    ClaimedGroup(Cluster<HeadraceBroker> cluster, History history, long seed) {
        clientSettings = cluster.clientSettings();
        group = new GroupHistory("claimed", history);
        tokens = new Tokens(history.anomalies());
        members = List.of(new Claimant(cluster, group, tokens, seed), new Claimant(cluster, group, tokens, ~seed));
    }

    @Override
    public void endRound() throws Exception {
        GroupOffsets.check(clientSettings, group);
        Map<TopicPartition, Long> before = group.floors(group.partitions());
        patiently("a commit of the claimed group").until(() -> {
            requireNoFailure();
            return !group.floors(group.partitions()).equals(before);
        });
    }

    @Override
    public void finish() throws Exception {
        members.forEach(Claimant::calmDown);
        GroupOffsets.awaitEnd(group, this::requireNoFailure);
        members.forEach(Claimant::finish);
        GroupOffsets.check(clientSettings, group);
    }

    @Override
    public String check() {
        group.checkReadAll();
        return "The group " + group.name() + " read everything. It granted " + tokens.summary() + ".";
    }

    private void requireNoFailure() {
        members.forEach(Claimant::requireNoFailure);
    }

    @Override
    public void close() {
        members.forEach(Claimant::close);
    }
}
