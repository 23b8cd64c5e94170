package dev.headrace.replication;

import dev.headrace.storage.EpochHistory.EpochStart;
import java.util.List;

/**
 * Where two logs part (KIP-101, KIP-279). An epoch has one leader, so two logs that both have batches of it agree up to
 * where it first ends in either. The high watermark plays no part: a follower learns it late.
 */
final class SharedPoint {
    private SharedPoint() {}

    static long of(List<EpochStart> ours, long ourEndOffset, List<EpochStart> theirs, long theirEndOffset) {
        int our = ours.size() - 1;
        int their = theirs.size() - 1;
        while (our >= 0 && their >= 0) {
            int order = Integer.compare(ours.get(our).epoch(), theirs.get(their).epoch());
            if (order == 0) {
                return Math.min(end(ours, our, ourEndOffset), end(theirs, their, theirEndOffset));
            } else if (order > 0) {
                our--;
            } else {
                their--;
            }
        }
        return 0;
    }

    private static long end(List<EpochStart> starts, int index, long logEndOffset) {
        return index + 1 < starts.size() ? starts.get(index + 1).startOffset() : logEndOffset;
    }
}
