package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.ReadingGroup.Commits;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import java.time.Duration;
import java.util.List;

/** Members commit as fast as they are answered. Headrace syncs each commit before its reply, and Kafka does not. */
final class GroupCommits implements GroupScenario {
    @Override
    public String name() {
        return "group-commits";
    }

    @Override
    public List<Row> run(Rig rig) {
        int members = rig.scale().groupMembers();
        Duration time = rig.scale().warms() ? rig.scale().produceTime() : Duration.ofMillis(100);
        try (var groups = new StableGroups(rig)) {
            // Two cores take half a minute to compile both the client's and the broker's path.
            Duration warmUpTime = time.plus(time.dividedBy(2));
            rig.warmFromCold(contender ->
                    groups.of(contender).commit(members, warmUpTime).perSecond());
            Results<Commits> together = measure(rig, groups, members, time);
            Results<Commits> alone = measure(rig, groups, 1, time.dividedBy(2));
            return List.of(
                    together.row("Commits/s of 20 members", Commits::perSecond).withTarget(Target.atLeast(1.0)),
                    together.row("  broker CPU us/commit", Commits::cpuMicrosEach),
                    alone.row("  commits/s of one member", Commits::perSecond));
        }
    }

    private static Results<Commits> measure(Rig rig, StableGroups groups, int members, Duration time) {
        return rig.alternate(contender -> {
            rig.settle();
            return rig.profiled(
                    rig.started(contender), () -> groups.of(contender).commit(members, time));
        });
    }
}
