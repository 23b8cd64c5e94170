package dev.headrace.bench.scenario;

import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Topic;
import dev.headrace.bench.rig.Waits;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/** A topic of the same size and with default settings on each broker, for scenarios that only read. */
final class FilledTopics implements AutoCloseable {
    private final Map<Contender, Topic> topics = new EnumMap<>(Contender.class);

    FilledTopics(Rig rig, long sizeBytes) {
        for (Contender contender : rig.contenders()) {
            Topic topic = rig.warmed(contender).createTopic(Map.of());
            topics.put(contender, topic);
            if (topic.produce(Waits.LIMIT, sizeBytes).bytes() < sizeBytes) {
                throw new IllegalStateException(contender + " did not take " + sizeBytes + " bytes in " + Waits.LIMIT);
            }
        }
    }

    Topic of(Contender contender) {
        return Objects.requireNonNull(topics.get(contender));
    }

    @Override
    public void close() {
        topics.values().forEach(Topic::close);
    }
}
