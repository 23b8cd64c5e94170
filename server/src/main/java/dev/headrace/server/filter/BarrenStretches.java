package dev.headrace.server.filter;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Where one partition of a view was found to have no match. Some clients, sarama and kafkajs among them, move on only past
 * a record, and ask from the same offset until they get one. With this, each of their fetches goes on where the last one
 * stopped. Its monitor guards it.
 */
final class BarrenStretches {
    static final int MAX_STRETCHES = 32;

    private record Stretch(long startOffset, long endOffset) {}

    /** No two touch. The one that was noted last comes first. */
    private final Deque<Stretch> stretches = new ArrayDeque<>(2);

    /** An unclean election may give offsets other records, so nothing is kept from one epoch to the next. */
    private int leaderEpoch = -1;

    /** The first offset from this one on that may hold a match. */
    synchronized long skip(long offset, int epoch) {
        if (epoch == leaderEpoch) {
            for (Stretch stretch : stretches) {
                if (stretch.startOffset() <= offset && offset < stretch.endOffset()) {
                    return stretch.endOffset();
                }
            }
        }
        return offset;
    }

    synchronized void note(long startOffset, long endOffset, int epoch) {
        if (epoch < leaderEpoch || startOffset >= endOffset) {
            return;
        }
        if (epoch > leaderEpoch) {
            leaderEpoch = epoch;
            stretches.clear();
        }
        long start = startOffset;
        long end = endOffset;
        for (var others = stretches.iterator(); others.hasNext(); ) {
            Stretch other = others.next();
            if (other.startOffset() <= endOffset && startOffset <= other.endOffset()) {
                start = Math.min(start, other.startOffset());
                end = Math.max(end, other.endOffset());
                others.remove();
            }
        }
        stretches.addFirst(new Stretch(start, end));
        if (stretches.size() > MAX_STRETCHES) {
            stretches.removeLast();
        }
    }
}
