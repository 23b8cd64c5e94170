package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.User;
import org.apache.kafka.common.protocol.Errors;

/** Puts a new {@code admin} in the place of the old, whose logins thereby end. A repeat does nothing. */
public record ResetAdmin(User admin) implements Command<Outcome> {
    private static final Outcome OPEN = new Outcome(
            Errors.RESOURCE_NOT_FOUND,
            "The cluster does not require logins. To have it do so, use --admin-password-file");

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        Logins logins = image.logins();
        if (!logins.required()) {
            return new Applied<>(image, OPEN);
        }
        User old = logins.user(admin.name());
        boolean repeat = old != null && old.id().equals(admin.id());
        return new Applied<>(repeat ? image : image.withLogins(logins.with(admin)), Outcome.DONE);
    }
}
