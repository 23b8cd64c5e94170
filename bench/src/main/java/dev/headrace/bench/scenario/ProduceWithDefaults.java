package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import java.util.Map;

/** Each broker as it comes: Headrace syncs before the ack and Kafka does not. */
final class ProduceWithDefaults extends Produce {
    ProduceWithDefaults() {
        super("Produce, fsync, against Kafka's defaults", Target.atLeast(0.85));
    }

    @Override
    public String name() {
        return "produce-defaults";
    }

    @Override
    Map<String, String> topicSettings(Contender contender) {
        return Map.of();
    }
}
