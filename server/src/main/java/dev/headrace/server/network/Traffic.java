package dev.headrace.server.network;

import dev.headrace.protocol.Durations;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.ApiKeys;

/** Counts what Kafka clients do, cheaply enough for the record path. Any thread may use it. */
public final class Traffic {
    private final Durations[] requestTimes = onePerApi();
    private final LongAdder receivedBytes = new LongAdder();
    private final LongAdder sentBytes = new LongAdder();
    private final LongAdder openConnections = new LongAdder();
    private final LongAdder droppedConnections = new LongAdder();
    private final LongAdder refusedConnections = new LongAdder();
    private final LongAdder unreadReplyBytes = new LongAdder();
    private final ReplyErrors errors = new ReplyErrors();

    private static Durations[] onePerApi() {
        int highestId =
                Stream.of(ApiKeys.values()).mapToInt(key -> key.id).max().orElseThrow();
        return Stream.generate(Durations::new).limit(highestId + 1L).toArray(Durations[]::new);
    }

    void received(int bytes) {
        receivedBytes.add(bytes);
    }

    void served(ApiKeys key, long nanos, int replyBytes) {
        requestTimes[key.id].add(nanos);
        sentBytes.add(replyBytes);
    }

    void opened() {
        openConnections.increment();
    }

    void closed() {
        openConnections.decrement();
    }

    void dropped() {
        droppedConnections.increment();
    }

    void refused() {
        refusedConnections.increment();
    }

    void addUnreadReplyBytes(long bytes) {
        unreadReplyBytes.add(bytes);
    }

    /** Connections that were closed at once, because too many were open. */
    public long refusedConnections() {
        return refusedConnections.sum();
    }

    /** The memory of replies that wait for their clients to read. */
    public long unreadReplyBytes() {
        return unreadReplyBytes.sum();
    }

    /** The time from when each request was started until its reply was ready to send. */
    public Durations.Reading requestTimes(ApiKeys key) {
        return requestTimes[key.id].read();
    }

    public ReplyErrors errors() {
        return errors;
    }

    public long receivedBytes() {
        return receivedBytes.sum();
    }

    public long sentBytes() {
        return sentBytes.sum();
    }

    public long openConnections() {
        return openConnections.sum();
    }

    /** Connections that the node closed because of what the client sent, or failed to send or read. */
    public long droppedConnections() {
        return droppedConnections.sum();
    }
}
