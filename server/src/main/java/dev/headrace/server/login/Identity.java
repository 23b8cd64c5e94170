package dev.headrace.server.login;

import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.User;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/**
 * Whom a login has shown a caller to be.
 *
 * @param userId of the stored user, whose deletion ends the login; null for someone whom only an outside token names
 * @param expiresAtMs by the wall clock, or {@link #NEVER}
 */
public record Identity(KafkaPrincipal principal, @Nullable Uuid userId, long expiresAtMs) {
    public static final long NEVER = Long.MAX_VALUE;

    public static Identity of(User user) {
        return new Identity(user.principal(), user.id(), NEVER);
    }

    /** False once its user has been deleted, even if another now has the name. */
    public boolean holdsIn(Logins logins) {
        User user = logins.user(principal.getName());
        return userId == null || (user != null && user.id().equals(userId));
    }
}
