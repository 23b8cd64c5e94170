package dev.headrace.server.api;

import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.jspecify.annotations.Nullable;

/**
 * What a handler serves: its key, its versions and the permission that a caller needs.
 *
 * @param actions the names in the audit log of the administrative changes that it makes
 * @param guard how the permission is checked; null if it is not on a topic, a group or a transactional id
 */
public record Api<Q extends ApiMessage>(
        ApiKeys key,
        Class<Q> requestType,
        short minVersion,
        short maxVersion,
        Permission permission,
        List<String> actions,
        @Nullable Guard<Q, ?> guard) {

    /** The versions are spelled out so that a newer kafka-clients cannot advertise one that nobody has handled. */
    public static <Q extends ApiMessage> Api<Q> of(
            ApiKeys key, Class<Q> requestType, int minVersion, int maxVersion, Permission permission) {
        return new Api<>(key, requestType, (short) minVersion, (short) maxVersion, permission, List.of(), null);
    }

    public Api<Q> auditedAs(String... names) {
        return new Api<>(key, requestType, minVersion, maxVersion, permission, List.of(names), guard);
    }

    /** The permission is needed on the one resource that a request names, or the whole request is refused. */
    public Api<Q> on(Function<Q, String> name) {
        return guardedBy(
                (Q request, Check<Q, ApiMessage> check) -> check.proceedIfAllowed(request, name.apply(request)));
    }

    /** For a request that names several resources, or needs further rights. */
    public <R extends ApiMessage> Api<Q> guardedBy(Guard<Q, R> itemByItem) {
        return new Api<>(key, requestType, minVersion, maxVersion, permission, actions, itemByItem);
    }

    /** For a handler that asks {@link Caller#rightsIn} as it goes, because it waits, pages, or must not be slowed. */
    public Api<Q> checkedByHandler() {
        return guardedBy((Q request, Check<Q, ApiMessage> check) -> check.proceed(request));
    }

    public boolean serves(short version) {
        return version >= minVersion && version <= maxVersion;
    }
}
