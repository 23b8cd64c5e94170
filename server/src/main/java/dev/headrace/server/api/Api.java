package dev.headrace.server.api;

import java.util.List;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * What a handler serves: its key, its versions and the permission that a caller needs.
 *
 * @param actions the names in the audit log of the administrative changes that it makes
 */
public record Api<Q extends ApiMessage>(
        ApiKeys key,
        Class<Q> requestType,
        short minVersion,
        short maxVersion,
        Permission permission,
        List<String> actions) {

    /** The versions are spelled out so that a newer kafka-clients cannot advertise one that nobody has handled. */
    public static <Q extends ApiMessage> Api<Q> of(
            ApiKeys key, Class<Q> requestType, int minVersion, int maxVersion, Permission permission) {
        return new Api<>(key, requestType, (short) minVersion, (short) maxVersion, permission, List.of());
    }

    public Api<Q> auditedAs(String... names) {
        return new Api<>(key, requestType, minVersion, maxVersion, permission, List.of(names));
    }

    public boolean serves(short version) {
        return version >= minVersion && version <= maxVersion;
    }
}
