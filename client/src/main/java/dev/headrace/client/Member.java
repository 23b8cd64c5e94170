package dev.headrace.client;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** A consumer that has joined: its parts, and the calls that need more than one. It starts no thread. */
final class Member<K, V> {
    private final Session session = new Session();
    private final Coordinator coordinator;
    private final Clock clock;
    private final Calls calls;
    private final Claims claims;
    private final Reader<K, V> reader;
    private final Poller<K, V> poller;
    private final Heartbeats heartbeats;
    private final boolean hasRule;

    /** What a member needs of the world. */
    record World(Coordinator coordinator, Clock clock, ExecutorService callPool, AtomicBoolean wakeup) {}

    Member(Settings settings, JoinOptions options, ClaimListener listener, Consumer<K, V> consumer, World world) {
        coordinator = world.coordinator();
        clock = world.clock();
        calls = new Calls(clock, world.callPool(), settings.callTimeoutMs());
        claims = new Claims(coordinator, session, calls, settings.memberId());
        reader = new Reader<>(consumer, claims, session, clock);
        var errands = new Errands(claims, clock, settings.memberId());
        var application = new Poller.Application(listener, options.rule, world.wakeup());
        poller = new Poller<>(session, claims, reader, errands, clock, application);
        heartbeats = new Heartbeats(coordinator, session, clock, settings, options);
        hasRule = options.rule != null;
    }

    Heartbeats heartbeats() {
        return heartbeats;
    }

    ConsumerRecords<K, V> poll(long timeoutMs) {
        return poller.poll(timeoutMs);
    }

    GroupView group() {
        return session.snapshot().partitions().view();
    }

    List<PartitionProgress> progress() {
        return calls.until(calls.deadlineMs(), "list the partitions", coordinator::partitions);
    }

    Claim claim(TopicPartition partition, OptionalLong offset) {
        requireNoRule();
        offset.ifPresent(Member::requireOffset);
        if (claims.get(partition) != null) {
            throw new IllegalStateException("This member has claimed " + partition + " already. Release it first.");
        }
        session.applicationIsAlive(clock.nowMs());
        return claims.claim(partition, offset);
    }

    void release(TopicPartition partition) {
        requireNoRule();
        Holding holding = claims.get(partition);
        if (holding != null) {
            claims.release(holding);
        }
    }

    private void requireNoRule() {
        if (hasRule) {
            throw new IllegalStateException(
                    "This member's rule claims and releases for it. Join without one to do so yourself.");
        }
    }

    Map<TopicPartition, Claim> claims() {
        Map<TopicPartition, Claim> all = new LinkedHashMap<>();
        claims.all().forEach(holding -> all.put(holding.partition(), holding.claim));
        return Collections.unmodifiableMap(all);
    }

    boolean holds(Claim claim) {
        Holding holding = claims.get(claim.partition());
        Snapshot snapshot = session.snapshot();
        return holding != null
                && holding.claim.token() == claim.token()
                && !holding.refused
                && !snapshot.hasEnded(holding)
                && snapshot.hasLease(clock.nowMs());
    }

    void commitPositions() {
        Map<Claim, Long> offsets = new LinkedHashMap<>();
        for (Holding holding : claims.all()) {
            long position = reader.position(holding);
            if (position != holding.committedOffset) {
                offsets.put(holding.claim, position);
            }
        }
        claims.commit(offsets);
    }

    void commit(Map<Claim, Long> offsets) {
        offsets.values().forEach(Member::requireOffset);
        claims.commit(new LinkedHashMap<>(offsets));
    }

    void seek(TopicPartition partition, long offset) {
        requireOffset(offset);
        reader.seek(holding(partition), offset);
    }

    void setPaused(Collection<TopicPartition> partitions, boolean paused) {
        partitions.stream().map(this::holding).toList().forEach(holding -> holding.pausedByApplication = paused);
        claims.changed();
    }

    private Holding holding(TopicPartition partition) {
        Holding holding = claims.get(partition);
        if (holding == null) {
            throw new IllegalStateException("This member has no claim on " + partition + ". See claims().");
        }
        return holding;
    }

    private static void requireOffset(long offset) {
        if (offset < 0) {
            throw new IllegalArgumentException("An offset cannot be negative, and this is " + offset + ".");
        }
    }

    /** Gives up every claim, first here and then at the coordinator. Heartbeats must have stopped. */
    void leave(long withinMs) {
        session.ended();
        try {
            calls.until(clock.nowMs() + withinMs, "leave the group", timeoutMs -> {
                coordinator.leave(timeoutMs);
                return true;
            });
        } catch (ClaimedGroupException e) {
            if (!e.code().equals(Coordinator.UNKNOWN_MEMBER)) {
                throw e;
            }
        }
    }
}
