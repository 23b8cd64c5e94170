package dev.headrace.server.filter;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.RecordCursor;
import dev.headrace.storage.ReadRange;
import dev.headrace.storage.TimestampMatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.Optional;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One search for a record in a view. It never tells the offset or time of a record that the view hides. It blocks. */
public final class ViewTimes {
    private static final int STEP_BYTES = 64 * 1024;

    private final ViewPartition partition;
    private final long limitOffset;
    private final Budget budget;
    private long offset;
    private boolean outOfBudget;
    private @Nullable TimestampMatch best;

    public ViewTimes(ViewPartition partition, long startOffset, long limitOffset, Budget budget) {
        this.partition = partition;
        this.offset = startOffset;
        this.limitOffset = limitOffset;
        this.budget = budget;
    }

    /** If the budget ends first, gives how far it came and the time that was asked for: reading from there misses nothing. */
    public Optional<TimestampMatch> firstAtOrAfter(long timestampMs) throws IOException {
        while (best == null && step((record, leader) -> leader == null && record.timestampMs() >= timestampMs)) {
            // Each step looks at the next few matches.
        }
        return best == null && outOfBudget
                ? Optional.of(new TimestampMatch(
                        offset, timestampMs, partition.replica().epochAt(offset)))
                : Optional.ofNullable(best);
    }

    /** The first match with the highest timestamp; a {@link Refusal} if the budget ends first. */
    public Optional<TimestampMatch> latest() throws IOException {
        while (step((record, leader) -> leader == null || record.timestampMs() > leader.timestampMs())) {
            // Any match may be the latest.
        }
        if (outOfBudget) {
            throw new Refusal(
                    Errors.POLICY_VIOLATION, "The view is too large to search for its latest time. Ask its source.");
        }
        return Optional.ofNullable(best);
    }

    /** Empty also if the budget ends first. */
    public Optional<TimestampMatch> first() throws IOException {
        while (best == null && step(1, (record, leader) -> leader == null)) {
            // A step of one byte ends with the first batch that has a match.
        }
        return Optional.ofNullable(best);
    }

    /** The match with the highest offset, of those that the budget reached. */
    public Optional<TimestampMatch> last() throws IOException {
        while (step((record, leader) -> true)) {
            // Each match beats the one before.
        }
        return Optional.ofNullable(best);
    }

    public boolean ranOutOfBudget() {
        return outOfBudget;
    }

    private interface Contest {
        boolean beats(RecordCursor record, @Nullable TimestampMatch leader);
    }

    /** Returns whether there is more to look at. */
    private boolean step(Contest contest) throws IOException {
        return step(STEP_BYTES, contest);
    }

    private boolean step(int matchBytes, Contest contest) throws IOException {
        var range = new ReadRange(offset, limitOffset, matchBytes, true);
        var matches = new Matches(partition, offset, budget);
        matches.extend(range);
        ByteBuf batches = Unpooled.wrappedBuffer(matches.toRecords(range).buffer());
        try (var record = new RecordCursor()) {
            for (int at = 0; at < batches.writerIndex(); at += Batch.sizeBytes(batches, at)) {
                for (record.open(batches, at); record.next(); ) {
                    if (contest.beats(record, best)) {
                        best = new TimestampMatch(
                                record.offset(), record.timestampMs(), Batch.leaderEpoch(batches, at));
                    }
                }
            }
        }
        offset = matches.reachedOffset();
        outOfBudget = matches.wasStopped() && !budget.allowsBatch();
        return matches.wasStopped() && !outOfBudget;
    }
}
