package dev.headrace.client;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A member of a claimed group: a Kafka consumer that chooses its own partitions, and holds them exclusively.
 *
 * <p>Make one, {@link #join} once, and then {@link #poll} and {@link #commit()} in a loop. Partitions are taken with
 * {@link #claim}, or by a {@link ClaimRule}.
 *
 * <p>A background thread renews the member's <em>lease</em>, the time during which nobody else can be granted its
 * partitions. {@code poll} returns records only within it. No library can stop a process from stalling just after that,
 * so fence writes that must never come from two members with the claim's {@linkplain Claim#token() token}.
 *
 * <p>Calls to the broker try one node after another for {@code default.api.timeout.ms}, and then throw Kafka's {@link
 * TimeoutException}. A refusal is a {@link ClaimedGroupException}, and an interrupt Kafka's {@link InterruptException}.
 * Use the consumer from one thread at a time; {@link #holds}, {@link #memberId} and {@link #wakeup} are safe from any.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class ClaimedConsumer<K, V> implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClaimedConsumer.class);
    private static final long LEAVE_WITHIN_MS = 5_000;
    private static final Duration LONGEST_POLL = Duration.ofMillis(Long.MAX_VALUE);

    private final Settings settings;
    private final Consumer<K, V> consumer;
    private final Threads threads;
    private final Login login;
    private final AtomicBoolean wakeup = new AtomicBoolean();
    private volatile @Nullable Member<K, V> member;
    private volatile boolean polling;
    private boolean closed;

    /**
     * Makes a consumer whose deserializers are named in its settings.
     *
     * @param settings those of a {@link KafkaConsumer}, as a map or {@code Properties}, with {@code bootstrap.servers}
     *     and {@code group.id}
     * @throws ConfigException if a setting is wrong, or has no meaning in a claimed group
     */
    public ClaimedConsumer(Map<?, ?> settings) {
        this(Settings.parse(settings), KafkaConsumer::new);
    }

    /** Like {@link #ClaimedConsumer(Map)}, with these deserializers. */
    public ClaimedConsumer(Map<?, ?> settings, Deserializer<K> keys, Deserializer<V> values) {
        this(Settings.parse(settings), kafka -> new KafkaConsumer<>(kafka, keys, values));
    }

    private ClaimedConsumer(Settings settings, Function<Map<String, Object>, Consumer<K, V>> newConsumer) {
        this.settings = settings;
        this.consumer = newConsumer.apply(settings.kafka());
        try {
            this.threads = new Threads(settings.memberId(), settings.security().loadTls());
        } catch (RuntimeException e) {
            consumer.close();
            throw e;
        }
        try {
            this.login = settings.security().newLogin(new SystemClock(), threads.background());
        } catch (RuntimeException e) {
            threads.close();
            consumer.close();
            throw e;
        }
    }

    /** The name by which the group knows this member: {@code client.id}, and a random part. */
    public String memberId() {
        return settings.memberId();
    }

    /** Joins without a listener. See {@link #join(JoinOptions, ClaimListener)}. */
    public void join(JoinOptions options) {
        join(options, new ClaimListener() {});
    }

    /**
     * Becomes a member, without waiting for other members. If the slot is taken, this waits one and a half session
     * timeouts for it, so that a process can replace one that has crashed. After a failure it may be called again.
     *
     * @throws JoinRefusedException if the options contradict the group, or a topic does not exist
     */
    public void join(JoinOptions options, ClaimListener listener) {
        requireOpen();
        if (member != null) {
            throw new IllegalStateException("This consumer has joined already. Close it and make another.");
        }
        var coordinator = new HttpCoordinator(new Nodes(threads.http(), settings.bootstrap(), login), settings);
        var world = new Member.World(coordinator, new SystemClock(), threads.callPool(), wakeup);
        var joining = new Member<>(settings, options, requireNonNull(listener, "listener"), consumer, world);
        joining.heartbeats().join();
        member = joining;
        threads.startHeartbeat(joining.heartbeats()::run);
    }

    /** The group's partitions and their holders, as of the last heartbeat. It makes no call. */
    public GroupView group() {
        return joined().group();
    }

    /** The flow rules that cover this member, the most specific first, as of the last heartbeat. It makes no call. */
    public List<FlowRule> flowRules() {
        return joined().heartbeats().flowRules();
    }

    /** Asks for every partition of the group, with its holder, committed offset and end. */
    public List<PartitionProgress> progress() {
        return joined().progress();
    }

    /**
     * Claims a partition, to read from the group's committed offset, or from the start of the log if there is none. A
     * claim that times out is not kept: later polls release it if it was granted after all.
     *
     * @throws AlreadyClaimedException if another member holds it
     * @throws GroupNotOpenException if the group waits for members
     * @throws IllegalStateException if it is among {@link #claims()}, or this member has a rule
     */
    public Claim claim(TopicPartition partition) {
        return joined().claim(partition, OptionalLong.empty());
    }

    /** Like {@link #claim(TopicPartition)}, but commits and reads from this offset, clamped to the log. */
    public Claim claim(TopicPartition partition, long offset) {
        return joined().claim(partition, OptionalLong.of(offset));
    }

    /**
     * Gives a partition up, if it is held, and commits nothing. Reading stops even if the call times out.
     *
     * @throws IllegalStateException if this member has a rule
     */
    public void release(TopicPartition partition) {
        joined().release(partition);
    }

    /**
     * The member's claims. They change only in {@code claim}, {@code release} and {@code poll}, so these are the claims
     * under which the last poll's records were read, even if they have ended since.
     */
    public Map<TopicPartition, Claim> claims() {
        return joined().claims();
    }

    /** Whether the lease runs and the claim is not known to have ended. It is cheap enough to ask for every record. */
    public boolean holds(Claim claim) {
        Member<K, V> current = member;
        return current != null && current.holds(claim);
    }

    /**
     * Carries out the broker's orders, follows the rule, calls the listener, and returns records of the claimed
     * partitions. It returns none while there is no lease. Calls that it makes to the broker can outlast the timeout.
     *
     * <p>If {@code max.poll.interval.ms} passes between polls, heartbeats stop and the claims lapse. A member whose
     * session has ended registers again by itself.
     *
     * @throws WakeupException after {@link #wakeup}
     * @throws JoinRefusedException if the member cannot register again, as when another has taken its slot. It keeps
     *     trying until it is closed.
     */
    public ConsumerRecords<K, V> poll(Duration timeout) {
        Member<K, V> current = joined();
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("A timeout cannot be negative, and this is " + timeout + ".");
        }
        requireOutsidePoll("poll");
        polling = true;
        try {
            return current.poll(timeout.compareTo(LONGEST_POLL) < 0 ? timeout.toMillis() : Long.MAX_VALUE);
        } finally {
            polling = false;
        }
    }

    /**
     * Commits all the records that polls have returned, and returns once that is on disk.
     *
     * @throws StaleClaimException for claims that have ended since their records were read
     */
    public void commit() {
        joined().commitPositions();
    }

    /**
     * Commits the next offset to read under each claim, each on its own. It takes claims and not partitions, so that work
     * which ends late cannot undo an operator's seek or another member's progress.
     *
     * @throws StaleClaimException for claims that have ended
     */
    public void commit(Map<Claim, Long> offsets) {
        joined().commit(offsets);
    }

    /** Reads on from this offset, under the same claim, as to pass a record that cannot be deserialized. */
    public void seek(TopicPartition partition, long offset) {
        joined().seek(partition, offset);
    }

    /** Returns no records of these claimed partitions until they are resumed, or claimed anew. Keep polling. */
    public void pause(Collection<TopicPartition> partitions) {
        joined().setPaused(partitions, true);
    }

    /** Undoes {@link #pause}, but not an operator's pause of the group. */
    public void resume(Collection<TopicPartition> partitions) {
        joined().setPaused(partitions, false);
    }

    /** Makes the poll that is waiting, or else the next, throw {@link WakeupException}. */
    public void wakeup() {
        wakeup.set(true);
    }

    /**
     * Leaves the group, which frees the member's partitions at once, and ends its threads. It commits nothing and does not
     * call the listener. If no node answers within five seconds, the partitions are freed when the session runs out.
     */
    @Override
    public void close() {
        requireOutsidePoll("close");
        if (closed) {
            return;
        }
        closed = true;
        // An interrupt is a common way to ask for a close, and must not cut it short.
        boolean interrupted = Thread.interrupted();
        try (login;
                threads;
                consumer) {
            threads.stopHeartbeat();
            leave();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void leave() {
        Member<K, V> current = member;
        try {
            if (current != null) {
                current.leave(Math.min(LEAVE_WITHIN_MS, settings.callTimeoutMs()));
            }
        } catch (TimeoutException | ClaimedGroupException e) {
            LOG.warn(
                    "{} could not leave, so its claims last until its session runs out: {}",
                    memberId(),
                    e.getMessage());
        }
    }

    private Member<K, V> joined() {
        requireOpen();
        Member<K, V> current = member;
        if (current == null) {
            throw new IllegalStateException("This consumer is not a member yet. Call join() first.");
        }
        return current;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("This consumer is closed. Make another.");
        }
    }

    private void requireOutsidePoll(String call) {
        if (polling) {
            throw new IllegalStateException(
                    "Cannot " + call + " during a poll. From a listener or another thread, call wakeup() instead.");
        }
    }
}
