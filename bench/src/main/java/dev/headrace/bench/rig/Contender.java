package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.KafkaBroker;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** A broker under measurement, with the JVM flags and settings that it ships with. */
public enum Contender {
    HEADRACE("Headrace"),
    KAFKA("Kafka");

    /** By default Kafka removes a deleted topic's files a minute later, which would fall in someone's timed run. */
    private static final Map<String, String> PROMPT_DELETION =
            Map.of("log.segment.delete.delay.ms", "200", "log.initial.task.delay.ms", "200");

    private final String title;

    Contender(String title) {
        this.title = title;
    }

    /** A broker that needs only to be launched. Kafka's separate format step is thus never timed. */
    public Broker prepare() {
        if (this == HEADRACE) {
            return new HeadraceBroker(Map.of(), List.of());
        }
        var kafka = new KafkaBroker(PROMPT_DELETION, KafkaBroker.STOCK_JVM);
        kafka.format(Uuid.randomUuid());
        return kafka;
    }

    /** One node or three, which need only to be started. */
    Cluster<?> prepare(Layout layout) {
        if (layout.nodes() == 1) {
            return Cluster.lone(prepare());
        }
        return this == HEADRACE
                ? Cluster.ofHeadrace(layout.nodes(), Map.of(), List.of())
                : Cluster.ofKafka(PROMPT_DELETION, KafkaBroker.STOCK_JVM);
    }

    @Override
    public String toString() {
        return title;
    }
}
