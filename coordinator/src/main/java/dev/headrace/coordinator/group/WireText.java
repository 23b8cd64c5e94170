package dev.headrace.coordinator.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.coordinator.records.ClientIdentity;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that are not UTF-8 grow threefold when they are decoded, so a string that arrived in a request may not fit in a
 * reply. Stored, it would break every later listing.
 */
public final class WireText {
    private WireText() {}

    public static boolean fits(@Nullable String text) {
        return text == null || text.length() <= Short.MAX_VALUE / 3 || sizeBytes(text) <= Short.MAX_VALUE;
    }

    public static int sizeBytes(ClientIdentity client) {
        return sizeBytes(client.clientId()) + sizeBytes(client.host()) + sizeBytes(client.principal());
    }

    public static int sizeBytes(@Nullable String text) {
        return text == null ? 0 : text.getBytes(UTF_8).length;
    }
}
