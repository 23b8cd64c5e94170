package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import java.util.Map;

/** The same promise from both: written before the ack, synced later. */
final class ProduceToPageCache extends Produce {
    ProduceToPageCache() {
        this("Produce, page-cache, against Kafka's defaults", Target.atLeast(1.2));
    }

    ProduceToPageCache(String measure, Target target) {
        super(measure, target);
    }

    @Override
    public String name() {
        return "produce-page-cache";
    }

    @Override
    Map<String, String> topicSettings(Contender contender) {
        return contender == Contender.HEADRACE ? Map.of("durability", "page-cache") : Map.of();
    }
}
