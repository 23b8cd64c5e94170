package dev.headrace.cluster.member;

import dev.headrace.cluster.Command;
import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.protocol.PartitionId;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;

/** What nodes say to each other on control links. */
sealed interface Message {
    /**
     * From each node to the controller.
     *
     * @param incarnation {@link Member#UNREGISTERED} until the node has registered
     * @param seenEpoch the node's epoch in its own image
     */
    record Heartbeat(int nodeId, long incarnation, long seenEpoch, long appliedIndex) implements Message {}

    /** The answer to a heartbeat: how long ago the controller heard each node. */
    record Ages(Map<Integer, Long> agesMs) implements Message {}

    /** The controller wants this node's load on this channel from now on. */
    record AskLoad() implements Message {}

    /**
     * It follows a heartbeat.
     *
     * @param whole otherwise it has only the replicas that changed since the last one, with 0 for those that are gone
     */
    record Load(boolean whole, NodeLoad load) implements Message {}

    /** To the controller. */
    record AskMoves(long callId) implements Message {}

    record MovesTold(long callId, MoveReport report) implements Message {}

    /** The controller wants a heartbeat as soon as the node has applied this index. */
    record AwaitingApply(long index) implements Message {}

    /** A command for the controller to append. */
    record Submit(long callId, Command<?> command) implements Message {}

    /** The command is in the log, and this is its reply. */
    record Accepted(long callId, long index, Object reply) implements Message {}

    /** The log failed the command; see {@link MetadataLog#append}. */
    record Refused(long callId, Errors error, String reason) implements Message {}

    /** To any node, on a link of its own; see {@link LocalLogs#ends}. */
    record AskEnds(Map<PartitionId, Integer> leaderEpochs) implements Message {}

    record Ends(long incarnation, Map<PartitionId, LogEnd> ends) implements Message {}
}
