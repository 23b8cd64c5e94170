package dev.headrace.cluster;

import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;

/**
 * An administrative change, as the audit log tells it. Long text is cut. No part may hold a secret.
 *
 * @param action a noun and a verb, such as {@code topic.create}. It never changes once released
 * @param target the name of a topic or group, {@code node 3}, or empty for the whole cluster
 * @param routine applications do it as a matter of course, so it must not push other changes out of the log
 */
public record Deed(String action, String target, String detail, boolean routine) {
    private static final int MAX_TARGET_BYTES = 256;
    private static final int MAX_DETAIL_BYTES = 1024;

    public Deed {
        target = Text.cut(target, MAX_TARGET_BYTES);
        detail = Text.cut(detail, MAX_DETAIL_BYTES);
    }

    public Deed(String action, String target, String detail) {
        this(action, target, detail, false);
    }

    /** Makes one of each run of deeds that differ only in their details, such as one for each partition of a topic. */
    public static List<Deed> merged(List<Deed> deeds) {
        List<Deed> merged = new ArrayList<>();
        for (Deed deed : deeds) {
            Deed last = merged.isEmpty() ? null : merged.get(merged.size() - 1);
            if (last != null && last.action.equals(deed.action) && last.target.equals(deed.target)) {
                merged.set(
                        merged.size() - 1,
                        new Deed(last.action, last.target, last.detail + "; " + deed.detail, last.routine));
            } else {
                merged.add(deed);
            }
        }
        return merged;
    }
}
