package dev.headrace.server.api.records;

import dev.headrace.protocol.PartitionId;
import dev.headrace.server.api.Call;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Withholds whole topics from everybody. */
final class FakeGate implements ReadGate {
    final Set<Runnable> watchers = new HashSet<>();
    int questions;

    private Set<String> closed = Set.of();
    private long version;

    void withholdOnly(String... topics) {
        closed = Set.of(topics);
        version++;
        List.copyOf(watchers).forEach(Runnable::run);
    }

    @Override
    public boolean withholds(PartitionId partition, String topic, Call reader) {
        questions++;
        return closed.contains(topic);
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
