package dev.headrace.server.flow;

import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.server.steering.GroupReplies;
import java.util.List;

/** What the calls about flow rules answer, as JSON has it. */
public final class FlowReplies {
    /**
     * What a rule is doing just now. Each figure is a sum over readers and partitions.
     *
     * @param readers counted once for each partition
     * @param waitingRecords offsets that they have yet to fetch
     * @param bytesPerSecond what they got in the last few seconds
     * @param delayedMs for how long the rule has kept their records waiting
     */
    public record HeldBack(int readers, long waitingRecords, long bytesPerSecond, long delayedMs) {
        static final HeldBack NOTHING = new HeldBack(0, 0, 0, 0);

        HeldBack plus(HeldBack other) {
            return new HeldBack(
                    readers + other.readers,
                    waitingRecords + other.waitingRecords,
                    bytesPerSecond + other.bytesPerSecond,
                    delayedMs + other.delayedMs);
        }
    }

    /** A rule, and what it holds back on all nodes. */
    public record Listed(FlowRule rule, HeldBack heldBack) {}

    /** The most specific first. It is not complete if a live node did not say what it holds back. */
    public record Listing(List<Listed> rules, boolean complete) {}

    /** The rule that is in force for a group on one partition. */
    public record InForce(String topic, int partition, String rule, HeldBack heldBack) {}

    /**
     * How the rules bear on one group.
     *
     * @param rules those that name it or cover one of its members, whether or not their conditions hold
     * @param indistinguishableFrom other groups that leaders cannot tell from it, so that the looser rule applies to both
     */
    public record OfGroup(
            List<String> rules,
            List<InForce> inForce,
            List<GroupReplies.Twin> indistinguishableFrom,
            boolean complete) {}

    /** The rule as it now is, or as it was if it has been deleted. */
    public record Changed(FlowRule rule, boolean existed, boolean changed, boolean dryRun) {}

    private FlowReplies() {}
}
