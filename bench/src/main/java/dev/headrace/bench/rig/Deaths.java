package dev.headrace.bench.rig;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the nodes that Headrace's controller has declared dead. A quick failover is worthless if it misfires. */
final class Deaths {
    private static final Pattern DEATH = Pattern.compile("Node (\\d+) is declared dead");

    /** Each line has its node and its time, so no two are alike. */
    private final Set<String> knownLines = new HashSet<>();

    /** Returns the ids in the lines that are new since the last call, and fails if one of them is not excused. */
    Set<Integer> requireNoneBut(Set<Integer> excusedIds, List<String> logLines) {
        Set<Integer> ids = new HashSet<>();
        for (String line : logLines) {
            Matcher death = DEATH.matcher(line);
            if (death.find() && knownLines.add(line)) {
                int id = Integer.parseInt(death.group(1));
                if (!excusedIds.contains(id)) {
                    throw new IllegalStateException("A running node was wrongly declared dead. " + line);
                }
                ids.add(id);
            }
        }
        return ids;
    }
}
