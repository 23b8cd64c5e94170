package dev.headrace.bench.rig;

import java.time.Duration;

/**
 * How much is run.
 *
 * @param rounds timed runs of each broker in each scenario
 * @param produceTime how long a producer sends; the wait for its last acks comes on top
 * @param maxTopicBytes where a producer stops early, and the size of the topic that consumers read
 * @param warmUpBytes what each broker takes in before its throughput may count as level; 0 skips all warming
 * @param idleTime how long a new broker rests before its memory counts as idle
 * @param maxSettleTime the longest wait for the brokers to fall quiet between runs
 */
public record Scale(
        int rounds,
        Duration produceTime,
        long maxTopicBytes,
        long warmUpBytes,
        Duration idleTime,
        Duration maxSettleTime) {
    public static final Scale FULL = new Scale(
            5, Duration.ofSeconds(2), 1_000_000_000L, 3_000_000_000L, Duration.ofSeconds(3), Duration.ofSeconds(20));
    public static final Scale SMOKE =
            new Scale(1, Duration.ofSeconds(1), 4_000_000L, 0, Duration.ofMillis(200), Duration.ofMillis(400));

    public Scale withRounds(int count) {
        return new Scale(count, produceTime, maxTopicBytes, warmUpBytes, idleTime, maxSettleTime);
    }

    /** A smoke run fails only the controller, which saves two of Kafka's slow failovers and restarts. */
    public int nodesToFail() {
        return warms() ? Layout.THREE_NODES.nodes() : 1;
    }

    /** A smoke run has one member, since each hand-over takes Kafka a heartbeat interval. */
    public int groupMembers() {
        return warms() ? 20 : 1;
    }

    /** The partitions of a topic that has very many. */
    public int widePartitions() {
        return warms() ? 3_000 : 6;
    }

    /** How many such topics an idle cluster holds. */
    public int idleTopics() {
        return warms() ? 10 : 2;
    }

    /** The records that a cluster holds when a node joins it. */
    long grownTopicBytes() {
        return 3 * maxTopicBytes;
    }

    /** Three nodes on one machine take far less in a second, and longer to create and delete each run's topic. */
    Scale forClusterWarmUp() {
        return new Scale(
                rounds, produceTime.multipliedBy(2), maxTopicBytes, warmUpBytes * 2 / 3, idleTime, maxSettleTime);
    }

    public boolean warms() {
        return warmUpBytes > 0;
    }
}
