package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.User;

/**
 * Closes an open cluster, and does nothing to a closed one. It replaces any {@code admin} that was made while anyone
 * could make one.
 */
public record RequireLogins(User admin, Secret decoyKey) implements Command<Outcome> {
    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        Logins logins = image.logins();
        return new Applied<>(
                logins.required()
                        ? image
                        : image.withLogins(logins.asRequired().keyedBy(decoyKey).with(admin)),
                Outcome.DONE);
    }
}
