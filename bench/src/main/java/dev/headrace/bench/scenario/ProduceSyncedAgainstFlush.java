package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import java.util.Map;

/** The same promise from both: synced before the ack. */
final class ProduceSyncedAgainstFlush extends Produce {
    ProduceSyncedAgainstFlush() {
        super("Produce, fsync, against flush.messages=1", Target.atLeast(6));
    }

    @Override
    public String name() {
        return "produce-flush";
    }

    @Override
    Map<String, String> topicSettings(Contender contender) {
        return contender == Contender.KAFKA ? Map.of("flush.messages", "1") : Map.of();
    }
}
