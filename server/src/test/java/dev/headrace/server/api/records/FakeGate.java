package dev.headrace.server.api.records;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Withholds whole topics from everybody. */
final class FakeGate implements ReadGate {
    final Set<Runnable> watchers = new HashSet<>();
    final List<Integer> sentBytes = new ArrayList<>();
    Allowance otherwise = Allowance.FREE;
    int questions;

    private Set<String> closed = Set.of();
    private long version;

    void withholdOnly(String... topics) {
        closed = Set.of(topics);
        version++;
        List.copyOf(watchers).forEach(Runnable::run);
    }

    @Override
    public Allowance allowance(Reading reading, boolean mayBlock) {
        questions++;
        return closed.contains(reading.topic()) ? Allowance.NOTHING : otherwise;
    }

    @Override
    public void sent(List<Sent> partitions) {
        partitions.forEach(sent -> sentBytes.add(sent.sizeBytes()));
    }

    @Override
    public long version() {
        return version;
    }

    @Override
    public boolean watch(long seenVersion, Runnable watcher) {
        watchers.add(watcher);
        return version == seenVersion;
    }

    @Override
    public void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }
}
