package dev.headrace.systemtests.chaos;

import static dev.headrace.systemtests.fixtures.Patience.patiently;

import dev.headrace.systemtests.chaos.Attempts.Outcome;
import dev.headrace.systemtests.faults.Requests;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.OwnDisk;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.WireClient;
import dev.headrace.systemtests.load.Anomalies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.protocol.Errors;

/**
 * On a whole cluster, lets records fill one node's disk until it refuses them, reads them back, and makes room. Other
 * clients retry and so never show what they are told; this one retries nothing unseen.
 */
final class DiskDrills implements Workload {
    private static final int ROUNDS_PER_DRILL = 4;
    private static final int ROOM_BYTES = 12 << 20;
    private static final int RECORD_BYTES = 256 << 10;
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final Cluster<HeadraceBroker> cluster;
    private final Anomalies anomalies;
    private final Consumer<String> diary;
    private int rounds;
    private int drills;

    DiskDrills(Cluster<HeadraceBroker> cluster, Anomalies anomalies, Consumer<String> diary) {
        this.cluster = cluster;
        this.anomalies = anomalies;
        this.diary = diary;
    }

    @Override
    public void endRound() throws ExecutionException, InterruptedException {
        if (rounds++ % ROUNDS_PER_DRILL != 0) {
            return;
        }
        String topic = "drill-" + ++drills;
        try (Admin admin = Admin.create(cluster.clientSettings())) {
            List<Node> nodes = List.copyOf(admin.describeCluster().nodes().get());
            Node node = nodes.get(drills % nodes.size());
            // The records are dated 1970.
            var onlyThere = new NewTopic(topic, Map.of(0, List.of(node.id()))).configs(Map.of("retention.ms", "-1"));
            admin.createTopics(List.of(onlyThere)).all().get();
            drill(cluster.processOf(node), topic);
            admin.deleteTopics(List.of(topic)).all().get();
        }
        Health.awaitWhole(cluster);
    }

    private void drill(HeadraceBroker node, String topic) {
        var attempts = new Attempts(anomalies);
        try (var client = new WireClient(node)) {
            writeUntilAccepted(client, topic, attempts);
            int accepted = writeUntilRefused(node.disk(), () -> writeUntilAnswered(client, topic, attempts));
            diary.accept("drill: " + node + " took " + accepted + " records, and has "
                    + (node.disk().freeBytes() >> 10) + " KiB free");
            if (readAll(client, topic).size() <= accepted) {
                throw new AssertionError(node + " does not serve all of " + topic + " while its disk is nearly full");
            }
            node.disk().makeRoom();
            writeUntilAccepted(client, topic, attempts);
            attempts.check(readAll(client, topic));
        }
        anomalies.requireNone();
    }

    /** Returns how many records were accepted. It gives up when they have taken half of the reserve. */
    private static int writeUntilRefused(OwnDisk disk, Supplier<Outcome> write) {
        int accepted = 0;
        long leftBytes = Shortages.RESERVE_BYTES + ROOM_BYTES;
        for (; leftBytes > Shortages.RESERVE_BYTES / 2; leftBytes -= RECORD_BYTES) {
            // Compaction and the balancer may free more than is written here.
            if (disk.freeBytes() > leftBytes + RECORD_BYTES) {
                disk.leaveFree(leftBytes);
            }
            if (write.get() == Outcome.REFUSED) {
                break;
            }
            accepted++;
        }
        return accepted;
    }

    private static void writeUntilAccepted(WireClient client, String topic, Attempts attempts) {
        long deadlineNanos = System.nanoTime() + Processes.PATIENCE.toNanos();
        while (writeUntilAnswered(client, topic, attempts) != Outcome.ACCEPTED
                && System.nanoTime() - deadlineNanos < 0) {
            Processes.sleep(PAUSE);
        }
    }

    private static Outcome writeUntilAnswered(WireClient client, String topic, Attempts attempts) {
        return patiently("a leader of " + topic)
                .until(
                        () -> {
                            String value = attempts.nextNumber() + " ".repeat(RECORD_BYTES);
                            var reply = Requests.produce(client, topic, Requests.batchOf(value));
                            return attempts.note(Errors.forCode(reply.errorCode()), reply.errorMessage());
                        },
                        outcome -> outcome != Outcome.UNKNOWN);
    }

    private static List<Integer> readAll(WireClient client, String topic) {
        List<Integer> numbers = new ArrayList<>();
        patiently("the records of " + topic).untilAsserted(() -> {
            List<String> values;
            do {
                values = Requests.fetch(client, topic, numbers.size());
                values.forEach(value -> numbers.add(Integer.parseInt(value.strip())));
            } while (!values.isEmpty());
        });
        return numbers;
    }

    @Override
    public void finish() {}

    @Override
    public String check() {
        return drills + " times a node filled its disk, refused records, served reads and resumed by itself.";
    }

    @Override
    public void close() {}
}
