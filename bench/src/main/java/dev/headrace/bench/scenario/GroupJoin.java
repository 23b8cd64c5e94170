package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.ReadingGroup;
import dev.headrace.bench.rig.ReadingGroup.Join;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** How long a member that joins a stable group waits for its first record, which another member must give up. */
final class GroupJoin implements GroupScenario {
    /** Lets members go back to their usual heartbeat interval, where a broker shortens it for a hand-over. */
    private static final Duration CALM = Duration.ofSeconds(2);

    /** Kafka's heartbeat interval. */
    private static final int PHASES_MS = 5000;

    @Override
    public String name() {
        return "group-join";
    }

    @Override
    public List<Row> run(Rig rig) {
        try (var groups = new StableGroups(rig)) {
            Results<Join> results = rig.alternate(contender -> {
                ReadingGroup group = groups.of(contender);
                group.awaitStable();
                if (rig.scale().warms()) {
                    Processes.sleep(CALM.plusMillis(ThreadLocalRandom.current().nextInt(PHASES_MS)));
                }
                return rig.profiled(rig.started(contender), group::join);
            });
            return List.of(
                    results.row("Joining a group of 20, until the first record, s", Join::firstSeconds)
                            .withTarget(Target.atMost(0.5)),
                    results.row("  until its whole share is read, s", Join::wholeShareSeconds));
        }
    }
}
