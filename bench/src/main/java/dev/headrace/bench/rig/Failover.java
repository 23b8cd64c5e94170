package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Health;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;

/** Fails the nodes of one cluster in turn under a light load, and times the acks. */
public final class Failover {
    private static final int RECORDS_PER_SECOND = 200;

    /** What is done to a node. */
    public enum Fault {
        /** SIGKILL. All partitions are written. */
        KILL,
        /** SIGSTOP. Only the partitions that the node follows are written. */
        PAUSE
    }

    private final Subject subject;
    private final Fault fault;
    private final int turns;
    private final Set<Integer> failedIds = new HashSet<>();

    /** The last of the turns falls on the controller. */
    public Failover(Subject subject, Fault fault, int turns) {
        this.subject = subject;
        this.fault = fault;
        this.turns = turns;
    }

    /** Fails the next node, brings it back, and returns the longest that a record waited for its ack, in seconds. */
    public double nextTurn() {
        subject.requireNoDeathsBut(Set.of());
        Node victim = nextVictim();
        failedIds.add(victim.id());
        try (Topic topic = subject.createTopic(Map.of())) {
            double seconds = longestWaitSeconds(topic, victim);
            if (fault == Fault.PAUSE) {
                subject.cluster().processOf(victim).resume();
            }
            subject.cluster().start();
            Health.awaitWhole(subject.cluster());
            topic.readBack();
            Set<Integer> dead = subject.requireNoDeathsBut(Set.of(victim.id()));
            if (dead.isEmpty() && fault == Fault.KILL && subject.contender() == Contender.HEADRACE) {
                throw new IllegalStateException("No log shows the killed node's death, so none would show a wrong one");
            }
            return seconds;
        }
    }

    /** Leaving the controller to the end makes each broker lose its controller exactly once. */
    private Node nextVictim() {
        int controllerId = subject.controllerId();
        boolean isLastTurn = failedIds.size() == turns - 1;
        return Waits.result(subject.admin().describeCluster().nodes()).stream()
                .filter(node -> isLastTurn
                        ? node.id() == controllerId
                        : node.id() != controllerId && !failedIds.contains(node.id()))
                .min(Comparator.comparingInt(Node::id))
                .orElseThrow();
    }

    private double longestWaitSeconds(Topic topic, Node victim) {
        Broker process = subject.cluster().processOf(victim);
        try (var producer = topic.producer()) {
            List<Integer> partitions = producer.partitionsFor(topic.name()).stream()
                    .filter(partition ->
                            fault == Fault.KILL || partition.leader().id() != victim.id())
                    .map(PartitionInfo::partition)
                    .toList();
            var before = new Load(topic, producer, partitions);
            before.sendUntilAllAcknowledge();
            before.finish();

            // The schedule starts before the signal, so that the whole outage is timed.
            var after = new Load(topic, producer, partitions);
            if (fault == Fault.KILL) {
                process.kill();
            } else {
                process.pause();
            }
            after.sendUntilAllAcknowledge();
            return after.finish() / 1e9;
        }
    }

    /** A steady load on some partitions. The producer's thread reports the acks. */
    private static final class Load {
        private final Topic topic;
        private final Producer<byte[], byte[]> producer;
        private final List<Integer> partitions;
        private final Schedule schedule = Schedule.fromNow(RECORDS_PER_SECOND);
        private final Set<Integer> acknowledging = ConcurrentHashMap.newKeySet();
        private final AtomicLong longestWaitNanos = new AtomicLong();
        private final AtomicReference<Exception> failure = new AtomicReference<>();
        private int sent;

        Load(Topic topic, Producer<byte[], byte[]> producer, List<Integer> partitions) {
            this.topic = topic;
            this.producer = producer;
            this.partitions = partitions;
        }

        /** The producer's delivery timeout bounds this. */
        void sendUntilAllAcknowledge() {
            while (acknowledging.size() < partitions.size() && failure.get() == null) {
                sendNext();
            }
        }

        /** Sends for one more second, in case of a relapse, and returns the longest wait in nanoseconds. */
        long finish() {
            for (int i = 0; i < RECORDS_PER_SECOND; i++) {
                sendNext();
            }
            producer.flush();
            if (failure.get() != null) {
                throw new IllegalStateException("A record was refused", failure.get());
            }
            return longestWaitNanos.get();
        }

        private void sendNext() {
            int number = sent++;
            int partition = partitions.get(number % partitions.size());
            schedule.awaitDue(number);
            var record = new ProducerRecord<byte[], byte[]>(topic.name(), partition, null, topic.nextValue());
            var unused = producer.send(record, (metadata, error) -> {
                if (error != null) {
                    failure.compareAndSet(null, error);
                }
                longestWaitNanos.accumulateAndGet(schedule.nanosSinceDue(number), Math::max);
                acknowledging.add(partition);
            });
        }
    }
}
