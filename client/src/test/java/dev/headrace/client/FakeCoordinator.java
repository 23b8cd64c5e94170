package dev.headrace.client;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/** A coordinator for one member, which the test steers. It also holds the time, which only calls and the test move. */
final class FakeCoordinator implements Coordinator, Clock {
    static final long SESSION_MS = 10_000;

    final List<String> calls = new ArrayList<>();
    final List<JoinOptions> registrations = new ArrayList<>();
    final List<Order> orders = new ArrayList<>();
    final Map<TopicPartition, Long> committed = new HashMap<>();
    final Map<TopicPartition, Listing> listings = new HashMap<>();
    GroupView.State state = GroupView.State.OPEN;
    Heartbeat lastHeartbeat;
    /** How long each heartbeat takes. */
    long heartbeatMs;
    /** Runs between the making of a heartbeat's reply and its arrival. */
    Runnable whileReplyTravels = () -> {};
    /** Calls fail before they take effect. */
    boolean unreachable;
    /** Calls take effect, and their replies are lost. */
    boolean mute;

    ClaimedGroupException refusal;

    private final String member;
    private long nowMs = -1_000_000;
    private long lastRecord;
    private long session = Snapshot.NO_SESSION;

    FakeCoordinator(String member) {
        this.member = member;
    }

    @Override
    public synchronized long nowMs() {
        return nowMs;
    }

    @Override
    public synchronized void sleepMs(long ms) {
        nowMs += ms;
    }

    long setHolder(TopicPartition partition, String holder) {
        long token = holder == null ? Listing.NO_TOKEN : ++lastRecord;
        listings.put(
                partition, new Listing(new GroupView.Partition(partition, true, Optional.ofNullable(holder)), token));
        return token;
    }

    boolean memberHolds(TopicPartition partition) {
        return listings.get(partition).isHeldBy(member);
    }

    void endSession() {
        session = Snapshot.NO_SESSION;
        orders.clear();
        listings.keySet().stream().filter(this::memberHolds).toList().forEach(each -> setHolder(each, null));
    }

    void orderSeek(TopicPartition partition, long offset) {
        long token = setHolder(partition, member);
        committed.put(partition, offset);
        orders.add(new Seek(token, new Claim(partition, token, offset)));
    }

    void orderPause(String... topics) {
        orders.add(new Pause(++lastRecord, Set.of(topics)));
    }

    void orderRelease(TopicPartition partition) {
        orders.add(new Release(++lastRecord, partition, listings.get(partition).token()));
    }

    private synchronized <T> T call(String what, long timeoutMs, Supplier<T> effect) {
        calls.add(what);
        if (refusal != null) {
            throw refusal;
        }
        T reply = unreachable ? null : effect.get();
        if (unreachable || mute) {
            nowMs += timeoutMs;
            throw new UnansweredException("The test's node is silent.");
        }
        return reply;
    }

    @Override
    public Registration register(JoinOptions options, long timeoutMs) {
        return call("register", timeoutMs, () -> {
            registrations.add(options);
            session = session == Snapshot.NO_SESSION ? ++lastRecord : session;
            return new Registration(session, options.slots, options.slot, SESSION_MS, ViewNames.NONE);
        });
    }

    @Override
    public News heartbeat(Heartbeat heartbeat, long timeoutMs) {
        lastHeartbeat = heartbeat;
        News news = call("heartbeat", timeoutMs, () -> {
            if (heartbeat.session() != session) {
                throw new ClaimedGroupException(UNKNOWN_MEMBER, "No such session.");
            }
            orders.removeIf(order -> heartbeat.acknowledge().contains(order.id()));
            String version = state + " " + listings;
            var changes = new Changes(version, true, state, List.of(), List.copyOf(listings.values()));
            return new News(version.equals(heartbeat.partitionsVersion()) ? null : changes, List.copyOf(orders));
        });
        sleepMs(heartbeatMs);
        whileReplyTravels.run();
        return news;
    }

    @Override
    public List<FlowRule> flowRules() {
        return List.of();
    }

    @Override
    public void leave(long timeoutMs) {
        call("leave", timeoutMs, () -> {
            endSession();
            return null;
        });
    }

    @Override
    public Grant claim(TopicPartition partition, OptionalLong offset, long timeoutMs) {
        return call("claim " + partition, timeoutMs, () -> {
            Optional<String> holder = listings.get(partition).partition().holder();
            if (holder.isEmpty()) {
                setHolder(partition, member);
                offset.ifPresent(start -> committed.put(partition, start));
            } else if (!memberHolds(partition)) {
                throw new AlreadyClaimedException("Taken.", holder.get());
            }
            long token = listings.get(partition).token();
            return new Grant(new Claim(partition, token, committed.getOrDefault(partition, 0L)), session);
        });
    }

    @Override
    public void commit(Claim claim, long offset, long timeoutMs) {
        call("commit " + claim.partition(), timeoutMs, () -> {
            requireToken(claim.partition(), claim.token());
            return committed.put(claim.partition(), offset);
        });
    }

    @Override
    public void release(TopicPartition partition, long token, long timeoutMs) {
        call("release " + partition, timeoutMs, () -> {
            requireToken(partition, token);
            return setHolder(partition, null);
        });
    }

    private void requireToken(TopicPartition partition, long token) {
        if (!memberHolds(partition) || listings.get(partition).token() != token) {
            throw new ClaimedGroupException(StaleClaimException.CODE, "The token is stale.");
        }
    }

    @Override
    public List<PartitionProgress> partitions(long timeoutMs) {
        throw new UnsupportedOperationException("Only the tests with a real node list partitions.");
    }
}
