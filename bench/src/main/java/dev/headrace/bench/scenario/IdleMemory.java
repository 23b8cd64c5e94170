package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Usage;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Processes;
import java.util.List;

/** The resident memory of a new broker that has been ready for a while and has served nobody. */
final class IdleMemory implements Scenario {
    @Override
    public String name() {
        return "memory-idle";
    }

    @Override
    public List<Row> run(Rig rig) {
        return List.of(rig.alternate(contender -> residentMb(rig, contender))
                .row("Resident memory, idle, MB", Double::doubleValue)
                .withTarget(Target.atMost(0.5)));
    }

    private static double residentMb(Rig rig, Contender contender) {
        try (Broker broker = contender.prepare()) {
            broker.restart();
            Processes.sleep(rig.scale().idleTime());
            return new Usage(broker.pid()).residentMb();
        }
    }
}
