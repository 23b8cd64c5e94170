package dev.headrace.server.usage;

import java.util.List;

/** How full and how busy the nodes are, as JSON has it. A node that does not answer is left out. */
public record Usage(List<Node> nodes) {
    /**
     * One node.
     *
     * @param diskTotalBytes 0 if it is not known
     * @param diskUsableBytes 0 while the disk refuses records
     * @param storedBytes in its replicas
     * @param connections of Kafka clients
     */
    public record Node(
            int id,
            long diskTotalBytes,
            long diskUsableBytes,
            long storedBytes,
            long connections,
            List<Rate> traffic) {}

    /** What Kafka clients sent and got in the five seconds up to a time, by the node's clock. */
    public record Rate(long timeMs, long receivedBytesPerSecond, long sentBytesPerSecond) {}
}
