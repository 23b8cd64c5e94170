package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.harness.HeadraceBroker;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Takes the space on nodes' own disks away, as another program that shares them would. */
final class Shortages {
    static final int RESERVE_BYTES = 32 << 20;
    static final Map<String, String> SETTINGS = Map.of("disk.reserve.bytes", Integer.toString(RESERVE_BYTES));

    private final Set<HeadraceBroker> nearlyFull = new HashSet<>();
    private final Set<String> expectedErrors = new HashSet<>();
    private int failedWrites;

    /** Room for a node that has a replica of everything. A tmpfs takes only the memory that its files need. */
    static long capacityBytesFor(Duration time) {
        return (1L << 30) + time.toMinutes() * (64 << 20);
    }

    /** The node must go on working, on what is left of its reserve. */
    void fill(HeadraceBroker node) {
        nearlyFull.add(node);
        node.disk().leaveFree(RESERVE_BYTES * 3 / 4);
    }

    /** Leaves not a byte free while the action runs, which must end with the node killed. */
    void exhaust(HeadraceBroker node, Runnable action) {
        int loggedChars = node.log().length();
        node.disk().leaveFree(0);
        action.run();
        node.disk().makeRoom();
        List<String> errors = errorsForLackOfSpace(node.log().substring(loggedChars));
        errors.forEach(line -> expectedErrors.add(node + ": " + line));
        failedWrites += errors.isEmpty() ? 0 : 1;
    }

    /** Errors are right only if the log names their cause, and does not call them bugs. */
    static List<String> errorsForLackOfSpace(String log) {
        return !log.contains("No space left on device")
                ? List.of()
                : log.lines()
                        .filter(line -> line.contains("Z ERROR ") && !line.contains("This is a bug"))
                        .toList();
    }

    void heal() {
        nearlyFull.forEach(node -> node.disk().makeRoom());
        nearlyFull.clear();
    }

    /** In the form of {@link dev.headrace.systemtests.harness.Cluster#logLines}. */
    Set<String> expectedErrors() {
        return Set.copyOf(expectedErrors);
    }

    int failedWrites() {
        return failedWrites;
    }
}
