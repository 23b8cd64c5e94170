package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Subject;
import dev.headrace.bench.rig.Workload;
import java.util.List;
import java.util.Map;

/** The most memory that a broker has had resident, through its warm-up and all the load since. */
final class LoadedMemory implements Scenario {
    @Override
    public String name() {
        return "memory-loaded";
    }

    @Override
    public List<Row> run(Rig rig) {
        return List.of(rig.alternate(contender -> peakResidentMb(rig, contender))
                .row("Resident memory, peak under load, MB", Double::doubleValue)
                .withTarget(Target.atMost(0.4)));
    }

    private static double peakResidentMb(Rig rig, Contender contender) {
        Subject subject = rig.warmed(contender);
        rig.profiled(subject, () -> rig.writeAndRead(subject, Map.of(), Workload.DEFAULT));
        return subject.peakResidentMb();
    }
}
