package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Anomalies;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** The transactional workload: tellers move money between accounts while inspectors read them. */
final class Bank implements AutoCloseable {
    private static final int TELLERS = 3;
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final Map<String, Object> clientSettings;
    private final Anomalies anomalies;
    private final Books books;
    private final Admin admin;
    private final List<Teller> tellers;
    private final List<Inspector> inspectors;

    /** The {@link Accounts#topics} must exist. */
    Bank(Cluster<HeadraceBroker> cluster, long seed, Anomalies anomalies, Consumer<String> diary) {
        this.anomalies = anomalies;
        clientSettings = new HashMap<>(cluster.clientSettings());
        clientSettings.putAll(Map.of("reconnect.backoff.max.ms", 100, "retry.backoff.max.ms", 100));
        books = new Books(anomalies);
        admin = Admin.create(clientSettings);
        tellers = IntStream.rangeClosed(1, TELLERS)
                .mapToObj(id -> new Teller(clientSettings, id, seed, books, diary))
                .toList();
        Map<String, Object> inRack = new HashMap<>(clientSettings);
        // The first node never leaves.
        inRack.put("client.rack", cluster.nodes().get(0).rack());
        inspectors = List.of(
                new Inspector(clientSettings, "the reader of the leaders", books),
                new Inspector(inRack, "the reader in a rack", books));
    }

    /** On a whole cluster: every transaction that is open now must end, and new ones commit and be read. */
    void awaitProgress() throws ExecutionException, InterruptedException {
        awaitStable();
        tellers.forEach(Teller::awaitCommit);
        inspectors.forEach(Inspector::awaitRecords);
    }

    /** On a whole cluster: stops the tellers, and checks what was read during the faults and what can be read now. */
    Books finish() throws ExecutionException, InterruptedException {
        tellers.forEach(Teller::finish);
        Map<TopicPartition, Long> ends = awaitStable();
        inspectors.forEach(inspector -> inspector.finish(ends));
        try (var late = new Inspector(clientSettings, "the reader after the faults", books)) {
            late.finish(ends);
        }
        return books;
    }

    /** Returns the high watermarks that the stable offsets have reached. */
    private Map<TopicPartition, Long> awaitStable() throws ExecutionException, InterruptedException {
        Map<TopicPartition, Long> ends = ends(IsolationLevel.READ_UNCOMMITTED);
        long deadlineNanos = System.nanoTime() + Processes.PATIENCE.toNanos();
        Map<TopicPartition, Long> stable = ends(IsolationLevel.READ_COMMITTED);
        while (!reaches(stable, ends) && System.nanoTime() - deadlineNanos < 0) {
            Processes.sleep(PAUSE);
            stable = ends(IsolationLevel.READ_COMMITTED);
        }
        books.checkStable(ends, stable);
        anomalies.requireNone();
        return ends;
    }

    private static boolean reaches(Map<TopicPartition, Long> offsets, Map<TopicPartition, Long> goals) {
        return Accounts.ALL.stream().allMatch(account -> offsets.get(account) >= goals.get(account));
    }

    private Map<TopicPartition, Long> ends(IsolationLevel isolation) throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
        Accounts.ALL.forEach(account -> latest.put(account, OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.listOffsets(latest, new ListOffsetsOptions(isolation))
                .all()
                .get()
                .forEach((account, end) -> ends.put(account, end.offset()));
        return ends;
    }

    @Override
    public void close() {
        tellers.forEach(Teller::close);
        inspectors.forEach(Inspector::close);
        admin.close(Duration.ZERO);
    }
}
