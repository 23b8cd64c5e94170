package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.load.GroupHistory;
import dev.headrace.systemtests.load.Reader;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A classic or server-assigned group, with one member that stays and one that visits for each round. */
final class KafkaGroup implements Workload {
    private final Map<String, Object> clientSettings;
    private final GroupHistory group;
    private final Supplier<Reader> newMember;
    private final Reader steady;
    private @Nullable Reader visitor;

    KafkaGroup(Map<String, Object> clientSettings, GroupHistory group, Supplier<Reader> newMember) {
        this.clientSettings = clientSettings;
        this.group = group;
        this.newMember = newMember;
        steady = newMember.get();
    }

    /** Its coming and going makes the group rebalance, and hand partitions on, in the midst of faults. */
    @Override
    public void beginRound() {
        visitor = newMember.get();
    }

    @Override
    public void endRound() throws Exception {
        GroupOffsets.check(clientSettings, group);
        steady.awaitCommits(1);
        Objects.requireNonNull(visitor).close();
    }

    @Override
    public void finish() throws Exception {
        GroupOffsets.awaitEnd(group, steady::requireNoFailure);
        leave();
    }

    void leave() throws Exception {
        steady.close();
        GroupOffsets.check(clientSettings, group);
    }

    @Override
    public String check() {
        group.checkReadAll();
        return "The group " + group.name() + " read everything, through " + steady.assignments() + " assignments.";
    }

    @Override
    public void close() {
        steady.requestStop();
        if (visitor != null) {
            visitor.requestStop();
        }
    }
}
