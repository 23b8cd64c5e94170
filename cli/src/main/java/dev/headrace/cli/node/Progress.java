package dev.headrace.cli.node;

import dev.headrace.cli.terminal.Count;
import dev.headrace.server.nodes.Removal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Bytes, rate and time left, from successive reports of what remains. */
final class Progress {
    /** The rate is over this long, since sizes are reported about once a second and moves come in bursts. */
    private static final long WINDOW_MS = 10_000;

    private static final int BAR_WIDTH = 16;

    private record Sample(long atMs, long copiedBytes) {}

    private final Deque<Sample> samples = new ArrayDeque<>();
    private int replicasLeft;
    private long bytesLeft;
    private long copiedBytes;

    void observe(List<Removal> removals, long nowMs) {
        replicasLeft = removals.stream().mapToInt(Removal::replicasLeft).sum();
        long left = 0;
        for (Removal removal : removals) {
            if (removal.bytesLeft() == null) {
                return;
            }
            left += removal.bytesLeft();
        }
        // Producers add to what is left, which raises the total and takes nothing back from what was copied.
        copiedBytes += Math.max(0, bytesLeft - left);
        bytesLeft = left;
        samples.addLast(new Sample(nowMs, copiedBytes));
        while (samples.size() > 2 && nowMs - samples.getFirst().atMs() > WINDOW_MS) {
            samples.removeFirst();
        }
    }

    String bar() {
        long totalBytes = copiedBytes + bytesLeft;
        int filled = replicasLeft == 0 ? BAR_WIDTH : (int) (BAR_WIDTH * (double) copiedBytes / Math.max(1, totalBytes));
        return "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "]";
    }

    String words() {
        if (replicasLeft == 0) {
            return "all replicas have moved; handing over votes";
        }
        String replicas = Count.of(replicasLeft, "replica");
        if (samples.isEmpty()) {
            return replicas + " left";
        }
        String bytes = Count.ofBytes(copiedBytes) + " of " + Count.ofBytes(copiedBytes + bytesLeft);
        long spanMs = samples.getLast().atMs() - samples.getFirst().atMs();
        long perSecond = spanMs == 0 ? 0 : (copiedBytes - samples.getFirst().copiedBytes()) * 1000 / spanMs;
        return perSecond == 0
                ? bytes + ", " + replicas + " left"
                : bytes + ", " + Count.ofBytes(perSecond) + "/s, " + replicas + " and " + time(bytesLeft / perSecond)
                        + " left";
    }

    private static String time(long seconds) {
        if (seconds >= 3600) {
            return seconds / 3600 + "h" + seconds % 3600 / 60 + "m";
        }
        return seconds >= 60 ? seconds / 60 + "m" + seconds % 60 + "s" : seconds + "s";
    }
}
