package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.User;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/**
 * Sets and removes credentials of one user, all or none. A user exists for as long as it has one.
 *
 * @param idIfNew and {@code decoyKey} count only if there is none yet
 */
public record AlterUser(String name, Uuid idIfNew, List<Credential> set, List<ScramMechanism> removed, Secret decoyKey)
        implements Command<Outcome> {
    private static final Outcome FULL = new Outcome(
            Errors.POLICY_VIOLATION,
            "The cluster keeps at most " + Logins.MAX_USERS + " users. Delete those that are no longer used");
    public static final Outcome ADMIN_STAYS = new Outcome(
            Errors.POLICY_VIOLATION,
            "The user " + Logins.ADMIN
                    + " cannot be deleted. To put it out of use, give it a password that nobody keeps");

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        Logins logins = image.logins();
        User before = logins.user(name);
        for (ScramMechanism mechanism : removed) {
            if (before == null || before.credential(mechanism) == null) {
                String message = "There is no " + mechanism.mechanismName() + " credential for " + Text.quote(name);
                return new Applied<>(image, new Outcome(Errors.RESOURCE_NOT_FOUND, message));
            }
        }
        List<Credential> credentials = new ArrayList<>(set);
        if (before != null) {
            before.credentials().stream().filter(this::keeps).forEach(credentials::add);
        }
        if (credentials.isEmpty()) {
            return logins.required() && name.equals(Logins.ADMIN)
                    ? new Applied<>(image, ADMIN_STAYS)
                    : new Applied<>(image.withLogins(logins.without(name)), Outcome.DONE);
        }
        if (before == null && logins.users().size() >= Logins.MAX_USERS) {
            return new Applied<>(image, FULL);
        }
        var after = new User(name, before == null ? idIfNew : before.id(), credentials);
        return new Applied<>(
                after.equals(before)
                        ? image
                        : image.withLogins(logins.keyedBy(decoyKey).with(after)),
                Outcome.DONE);
    }

    private boolean keeps(Credential old) {
        return !removed.contains(old.mechanism())
                && set.stream().noneMatch(credential -> credential.mechanism() == old.mechanism());
    }
}
