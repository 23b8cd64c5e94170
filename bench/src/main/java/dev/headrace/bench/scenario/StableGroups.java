package dev.headrace.bench.scenario;

import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.ReadingGroup;
import dev.headrace.bench.rig.Rig;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/** A server-assigned group of the same size on each broker. */
final class StableGroups implements AutoCloseable {
    private final Map<Contender, ReadingGroup> groups = new EnumMap<>(Contender.class);

    StableGroups(Rig rig) {
        rig.contenders().forEach(rig::started);
        for (Contender contender : rig.contenders()) {
            groups.put(
                    contender,
                    new ReadingGroup(rig.started(contender), rig.scale().groupMembers()));
        }
        groups.values().forEach(ReadingGroup::awaitStable);
    }

    ReadingGroup of(Contender contender) {
        return Objects.requireNonNull(groups.get(contender));
    }

    @Override
    public void close() {
        groups.values().forEach(ReadingGroup::close);
    }
}
