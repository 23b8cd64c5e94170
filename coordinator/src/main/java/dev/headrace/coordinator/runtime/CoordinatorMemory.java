package dev.headrace.coordinator.runtime;

import dev.headrace.protocol.Refusal;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An estimate of the heap that one coordinator's state takes, over all its partitions on this node, and the limit on
 * it. The limit refuses requests but never a load, since what was acknowledged must be served. Any thread may set the
 * limit and read the estimate; the rest is for the coordinator's.
 */
public final class CoordinatorMemory {
    private static final Logger LOG = LoggerFactory.getLogger(CoordinatorMemory.class);

    private final String topic;
    private final AtomicLong usedBytes = new AtomicLong();
    private volatile long limitBytes = Long.MAX_VALUE;
    private boolean warned;

    CoordinatorMemory(String topic) {
        this.topic = topic;
    }

    public void limitTo(long bytes) {
        limitBytes = bytes;
    }

    public long limitBytes() {
        return limitBytes;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    void add(long bytes) {
        if (usedBytes.addAndGet(bytes) < limitBytes / 2) {
            warned = false;
        }
    }

    boolean isUsedUp() {
        return usedBytes() >= limitBytes;
    }

    /** The last quarter is kept for those that exist, so that a flood of new ids does not stop them. */
    boolean admitsNewcomers() {
        return usedBytes() < limitBytes - limitBytes / 4;
    }

    /** It is logged too, because most of Kafka's replies have no place for a message. */
    Refusal refusal() {
        String message = "The state of " + topic + " takes about " + usedBytes() + " of the " + limitBytes
                + " bytes of heap that it may on this node. Remove what is not used, or give the node a larger heap.";
        if (!warned) {
            warned = true;
            LOG.warn("Refusing requests that need more memory. {}", message);
        }
        return new Refusal(Errors.POLICY_VIOLATION, message);
    }
}
