package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Creates and deletes topics, asks for elections, and commits offsets for groups that never commit again, so that no
 * later commit can hide a lost one. Its worker owns the ledger until {@link #finish}.
 */
final class Administrator implements AutoCloseable {
    static final TopicPartition BOOKMARKED = new TopicPartition("plain", 0);
    /** Begins the name of each of its topics, which have two replicas and no records. */
    static final String SCRATCH = "scratch-";

    private static final Duration PAUSE = Duration.ofMillis(700);
    private static final int KEEP_EVERY = 8;

    private final Ledger ledger = new Ledger();
    private final Admin admin;
    private final Worker worker;
    private int round;

    Administrator(Map<String, Object> clientSettings) {
        admin = Admin.create(settings(clientSettings));
        worker = new Worker("administrator", this::step);
    }

    /** Without retries, an acknowledged call has no second copy on its way that could undo a later one. */
    static Map<String, Object> settings(Map<String, Object> clientSettings) {
        Map<String, Object> settings = new HashMap<>(clientSettings);
        settings.putAll(Map.of("retries", 0, "request.timeout.ms", 5_000, "default.api.timeout.ms", 5_000));
        return settings;
    }

    void awaitSuccess() {
        worker.awaitSteps(1);
    }

    Ledger finish() {
        worker.close();
        return ledger;
    }

    private boolean step() {
        Processes.sleep(PAUSE);
        round++;
        String name = SCRATCH + round;
        boolean bookmarked =
                succeeds(admin.alterConsumerGroupOffsets(name, Map.of(BOOKMARKED, new OffsetAndMetadata(round)))
                        .all());
        if (bookmarked) {
            ledger.committed(name, round);
        }
        if (!succeeds(
                admin.createTopics(List.of(new NewTopic(name, 1, (short) 2))).all())) {
            return false;
        }
        if (round % KEEP_EVERY == 0) {
            ledger.kept(name);
            return succeeds(admin.electLeaders(ElectionType.PREFERRED, null).partitions()) && bookmarked;
        }
        if (!succeeds(admin.deleteTopics(List.of(name)).all())) {
            return false;
        }
        ledger.deleted(name);
        return bookmarked;
    }

    /** False if the outcome is unknown. An error that a client would not retry fails the run. */
    private static boolean succeeds(KafkaFuture<?> call) {
        try {
            call.toCompletionStage().toCompletableFuture().join();
            return true;
        } catch (CompletionException e) {
            // With fewer live nodes than replicas, a creation is refused for good.
            if (e.getCause() instanceof RetriableException
                    || e.getCause() instanceof InvalidReplicationFactorException) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public void close() {
        worker.requestStop();
        admin.close(Duration.ZERO);
    }
}
