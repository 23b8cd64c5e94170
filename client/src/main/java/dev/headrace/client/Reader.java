package dev.headrace.client;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Makes the Kafka consumer read what the member may, and no more. It belongs to the application's thread. */
final class Reader<K, V> {
    private final Consumer<K, V> consumer;
    private final Claims claims;
    private final Session session;
    private final Clock clock;
    private long followedClaims = -1;
    private long followedSnapshot = -1;
    private Set<String> pausedTopics = Set.of();
    private long pausedInSession = Snapshot.NO_SESSION;
    private ViewNames views = ViewNames.NONE;
    private boolean hasAssignment;
    private boolean anyReadable;

    Reader(Consumer<K, V> consumer, Claims claims, Session session, Clock clock) {
        this.consumer = consumer;
        this.claims = claims;
        this.session = session;
        this.clock = clock;
    }

    /** A pause ends with its session. The next session is given its own order. */
    void pause(Set<String> topics, long inSession) {
        pausedTopics = topics;
        pausedInSession = inSession;
        claims.changed();
    }

    void seek(Holding holding, long offset) {
        holding.nextOffset = offset;
        holding.needsSeek = true;
        claims.changed();
    }

    /** The offset to commit. The consumer's own is also past control records and gaps at the end of a batch. */
    long position(Holding holding) {
        if (holding.needsSeek) {
            return holding.nextOffset;
        }
        try {
            return consumer.position(views.fetched(holding.partition()), Duration.ZERO);
        } catch (TimeoutException checkingWithANewLeader) {
            return holding.nextOffset;
        }
    }

    /** Waits at most this long for records, and returns them only if they may still be read once they are here. */
    ConsumerRecords<K, V> read(Snapshot snapshot, long waitMs) {
        follow(snapshot);
        if (!hasAssignment || !snapshot.hasLease(clock.nowMs())) {
            session.awaitChange(snapshot, waitMs);
            return ConsumerRecords.empty();
        }
        // With every partition paused the consumer only needs to serve its connections, and news should end the wait.
        ConsumerRecords<K, V> records = fetch(anyReadable ? waitMs : 0);
        if (!anyReadable) {
            session.awaitChange(snapshot, waitMs);
        }
        return admit(records);
    }

    private ConsumerRecords<K, V> fetch(long waitMs) {
        try {
            return views.asClaimed(consumer.poll(Duration.ofMillis(waitMs)));
        } catch (RuntimeException e) {
            // Whatever the consumer had taken from its buffers is gone, and must not count as read.
            claims.all().forEach(holding -> seek(holding, holding.nextOffset));
            throw e;
        }
    }

    /**
     * Any time may have passed in the fetch. If any part must be held back, all is read again later: there is no way to
     * build a smaller batch that both kafka-clients 3 and 4 support.
     */
    private ConsumerRecords<K, V> admit(ConsumerRecords<K, V> records) {
        List<Holding> holdings = records.partitions().stream()
                .map(partition -> requireNonNull(claims.get(partition)))
                .toList();
        Snapshot snapshot = session.snapshot();
        if (!holdings.stream().allMatch(holding -> mayRead(holding, snapshot)) || !snapshot.hasLease(clock.nowMs())) {
            holdings.forEach(holding -> seek(holding, holding.nextOffset));
            return ConsumerRecords.empty();
        }
        for (Holding holding : holdings) {
            List<ConsumerRecord<K, V>> part = records.records(holding.partition());
            if (!part.isEmpty()) {
                holding.nextOffset = part.get(part.size() - 1).offset() + 1;
            }
        }
        return records;
    }

    private boolean mayRead(Holding holding, Snapshot snapshot) {
        boolean paused = pausedInSession == snapshot.session()
                && pausedTopics.contains(holding.partition().topic());
        return holding.announced
                && !holding.refused
                && !holding.pausedByApplication
                && !paused
                && snapshot.allowsReading(holding);
    }

    private void follow(Snapshot snapshot) {
        if (followedClaims == claims.revision() && followedSnapshot == snapshot.revision()) {
            return;
        }
        if (!views.equals(snapshot.partitions().views())) {
            // A new session may have other views, in which the consumer has no position.
            views = snapshot.partitions().views();
            claims.all().forEach(holding -> seek(holding, holding.nextOffset));
        }
        long revision = claims.revision();
        List<Holding> holdings = claims.all();
        Set<TopicPartition> wanted = holdings.stream()
                .map(holding -> views.fetched(holding.partition()))
                .collect(Collectors.toSet());
        if (!wanted.equals(consumer.assignment())) {
            consumer.assign(wanted);
        }
        List<TopicPartition> readable = new ArrayList<>();
        List<TopicPartition> stopped = new ArrayList<>();
        for (Holding holding : holdings) {
            TopicPartition fetched = views.fetched(holding.partition());
            if (holding.needsSeek) {
                consumer.seek(fetched, holding.nextOffset);
                holding.needsSeek = false;
            }
            (mayRead(holding, snapshot) ? readable : stopped).add(fetched);
        }
        consumer.pause(stopped);
        consumer.resume(readable);
        hasAssignment = !holdings.isEmpty();
        anyReadable = !readable.isEmpty();
        followedClaims = revision;
        followedSnapshot = snapshot.revision();
    }
}
