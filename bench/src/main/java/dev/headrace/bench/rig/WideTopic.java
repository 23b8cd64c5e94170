package dev.headrace.bench.rig;

import dev.headrace.bench.report.Table;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * How a cluster did with a topic of thousands of partitions.
 *
 * @param createSeconds from asking for the topic until each partition has acknowledged a record
 * @param spreadMbPerSecond of one producer that deals records to the partitions in turn
 */
public record WideTopic(double createSeconds, double spreadMbPerSecond) {
    private static final Duration POLL = Duration.ofMillis(250);
    /** Files that a broker may add for itself meanwhile, as it rolls its metadata log, say. */
    private static final int STRAY_FILES = 200;

    /** Creates the topic, loads it, reads it back and deletes it, so that it never idles beside the other broker. */
    public static WideTopic measure(Rig rig, Subject subject) {
        Scale scale = rig.scale();
        long[] filesBefore = subject.fileCounts();
        WideTopic result;
        try (var senders = new Senders(subject, Workload.DEFAULT)) {
            rig.settle();
            long startNanos = System.nanoTime();
            try (Topic topic = subject.createTopic(scale.widePartitions(), Map.of())) {
                topic.sendToEvery(1, senders);
                senders.awaitAcks();
                double createSeconds = (System.nanoTime() - startNanos) / 1e9;

                if (scale.warms()) {
                    topic.produceInTurn(scale.produceTime(), scale.maxTopicBytes());
                }
                rig.settle();
                Transfer spread = rig.profiled(
                        subject, () -> topic.produceInTurn(scale.produceTime().multipliedBy(2), scale.maxTopicBytes()));
                topic.readBack();
                result = new WideTopic(createSeconds, spread.mbPerSecond());
            }
        }
        // Removing this many files takes long enough to fall in the next timed run.
        Waits.until(subject.contender() + " to remove a wide topic's files", POLL, () -> {
            long[] now = subject.fileCounts();
            return IntStream.range(0, now.length).allMatch(node -> now[node] <= filesBefore[node] + STRAY_FILES);
        });
        return result;
    }

    @Override
    public String toString() {
        return "created in " + Table.number(createSeconds) + " s, " + Table.number(spreadMbPerSecond) + " MB/s";
    }
}
