package dev.headrace.systemtests.chaos;

import static dev.headrace.systemtests.fixtures.Patience.patiently;

import dev.headrace.client.AlreadyClaimedException;
import dev.headrace.client.Claim;
import dev.headrace.client.ClaimedConsumer;
import dev.headrace.client.GroupView;
import dev.headrace.client.JoinOptions;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Http;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Entry;
import dev.headrace.systemtests.load.GroupHistory;
import dev.headrace.systemtests.load.Worker;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A member of a claimed group that takes whatever is free, keeps giving partitions up, and now and then stalls until
 * its session has ended. It commits what it has read even if the claim has ended since, and not through the library,
 * which would keep such a commit from the broker and hide which attempts went unanswered. Its worker owns it until
 * {@link #finish}.
 */
final class Claimant implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final Duration POLL = Duration.ofMillis(50);
    private static final int SESSION_MS = 6_000;
    private static final int MAX_POLL_INTERVAL_MS = 3_000;
    private static final Duration STALL = Duration.ofMillis(MAX_POLL_INTERVAL_MS + SESSION_MS + 3_000);
    private static final int STEPS_PER_RELEASE = 8;
    private static final int STEPS_PER_STALL = 200;

    private final Cluster<HeadraceBroker> cluster;
    private final GroupHistory group;
    private final Tokens tokens;
    private final Random random;
    private final ClaimedConsumer<byte[], byte[]> consumer;
    /** The next offset under each claim, with the one that has waited longest first. */
    private final Map<Claim, Long> uncommitted = new LinkedHashMap<>();

    private final Worker worker;
    private volatile boolean isRestless = true;

    Claimant(Cluster<HeadraceBroker> cluster, GroupHistory group, Tokens tokens, long seed) {
        this.cluster = cluster;
        this.group = group;
        this.tokens = tokens;
        random = new Random(seed);
        Map<String, Object> settings = new HashMap<>(cluster.clientSettings());
        settings.put("group.id", group.name());
        settings.put("session.timeout.ms", SESSION_MS);
        settings.put("max.poll.interval.ms", MAX_POLL_INTERVAL_MS);
        settings.put("max.poll.records", 10_000);
        settings.put("default.api.timeout.ms", 10_000);
        settings.put("reconnect.backoff.max.ms", 100);
        settings.put("retry.backoff.max.ms", 100);
        consumer = new ClaimedConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        patiently("a place in " + group.name())
                .ignoreException(TimeoutException.class)
                .untilAsserted(() -> consumer.join(JoinOptions.topics(group.topics())));
        worker = new Worker("claimant", this::step);
    }

    /** From now on it neither gives anything up nor stalls. */
    void calmDown() {
        isRestless = false;
    }

    void requireNoFailure() {
        worker.requireNoFailure();
    }

    void finish() {
        worker.close();
        consumer.close();
    }

    private boolean step() {
        Processes.sleep(PAUSE);
        try {
            claimOne();
            read();
            if (isRestless) {
                misbehave();
            }
        } catch (AlreadyClaimedException | TimeoutException triedAgainLater) {
            return false;
        }
        return !uncommitted.isEmpty() && commit(uncommitted.keySet().iterator().next());
    }

    private void claimOne() {
        List<TopicPartition> free = consumer.group().partitions().stream()
                .filter(each -> each.readable() && each.holder().isEmpty())
                .map(GroupView.Partition::id)
                .filter(each -> !consumer.claims().containsKey(each))
                .toList();
        if (!free.isEmpty()) {
            TopicPartition partition = anyOf(free);
            long latestToken = tokens.latest(partition);
            long floor = group.floor(partition);
            Claim claim = consumer.claim(partition);
            tokens.granted(claim, latestToken);
            group.checkCommitted(partition, floor, claim.startOffset());
        }
    }

    private void read() {
        var records = consumer.poll(POLL);
        Map<TopicPartition, Claim> claims = consumer.claims();
        for (TopicPartition partition : records.partitions()) {
            records.records(partition).forEach(record -> {
                group.read(partition, Entry.of(record));
                uncommitted.put(claims.get(partition), record.offset() + 1);
            });
        }
    }

    private void misbehave() {
        List<TopicPartition> held = List.copyOf(consumer.claims().keySet());
        if (random.nextInt(STEPS_PER_STALL) == 0) {
            Processes.sleep(STALL);
        } else if (!held.isEmpty() && random.nextInt(STEPS_PER_RELEASE) == 0) {
            consumer.release(anyOf(held));
        }
    }

    private boolean commit(Claim claim) {
        TopicPartition partition = claim.partition();
        long offset = uncommitted.remove(claim);
        long latestToken = tokens.latest(partition);
        Http.Reply reply;
        try {
            reply = anyOf(cluster.nodes())
                    .post(
                            "/api/v1/groups/" + group.name() + "/claims/" + partition.topic() + "/"
                                    + partition.partition() + "/commit",
                            "{\"member\": \"" + consumer.memberId() + "\", \"token\": " + claim.token()
                                    + ", \"offset\": " + offset + "}");
        } catch (UncheckedIOException e) {
            return tryLater(claim, offset);
        }
        if (reply.isOk()) {
            tokens.commitAccepted(claim, latestToken);
            group.commit(partition, offset);
        } else if (reply.body().contains("STALE_TOKEN")) {
            tokens.commitRefused(claim, latestToken);
        } else if (reply.status() == 503 || reply.status() == 504) {
            return tryLater(claim, offset);
        } else {
            throw new AssertionError("A commit under " + claim + " got " + reply);
        }
        return reply.isOk();
    }

    private boolean tryLater(Claim claim, long offset) {
        group.commitUnanswered(claim.partition(), offset);
        uncommitted.put(claim, offset);
        return false;
    }

    private <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Override
    public void close() {
        worker.requestStop();
    }
}
