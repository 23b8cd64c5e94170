package dev.headrace.coordinator.claimed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.coordinator.group.WireText;
import dev.headrace.protocol.Refusal;
import org.apache.kafka.common.protocol.Errors;

/** The limits of a claimed group. Together they keep what any decision writes within 8 MiB. */
final class Limits {
    static final int MAX_NAME_BYTES = 255;
    static final String NAME_RULE = "from 1 to " + MAX_NAME_BYTES + " bytes of UTF-8";
    static final int MAX_TOPICS = 1_000;
    static final int MAX_TAGGED_TOPICS = 100;
    static final int MAX_MEMBERS = 1_000;
    static final int MAX_PARTITIONS = 20_000;
    static final int MAX_START_OFFSETS = 200_000;
    static final int MAX_WAIT_MS = 20_000;
    /** At one node, for all its groups. Further heartbeats are answered at once. */
    static final int MAX_WAITING_HEARTBEATS = 10_000;
    /** A member whose version is older gets the complete list. */
    static final int MAX_REMEMBERED_CHANGES = 1_024;

    private Limits() {}

    /** Half a surrogate pair would be stored as another text. */
    static boolean isName(String text) {
        return !text.isEmpty()
                && WireText.sizeBytes(text) <= MAX_NAME_BYTES
                && UTF_8.newEncoder().canEncode(text);
    }

    static void checkRoom(long wanted, int limit, String what) {
        if (wanted > limit) {
            throw new Refusal(
                    Errors.GROUP_MAX_SIZE_REACHED,
                    "A claimed group may have " + limit + " " + what + ". Divide the work among several groups.");
        }
    }
}
