package dev.headrace.cluster.login;

import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.jspecify.annotations.Nullable;

/**
 * Someone who logs in with a password.
 *
 * @param id outlasts changes of the password, but not a deletion: whoever has the name later is someone else
 * @param credentials at least one, and one at most for each mechanism; the one that was set last comes first
 */
public record User(String name, Uuid id, List<Credential> credentials) {
    public User {
        credentials = List.copyOf(credentials);
        if (credentials.isEmpty()) {
            throw new IllegalArgumentException("A user needs a credential");
        }
    }

    /** A new user, with a credential for every mechanism. As slow as {@link Credential#ofPassword}. */
    public static User withPassword(String name, String password, RandomGenerator random) {
        return new User(
                name,
                new Uuid(random.nextLong(), random.nextLong()),
                Arrays.stream(ScramMechanism.values())
                        .map(mechanism -> Credential.ofPassword(
                                mechanism, Credential.DEFAULT_ITERATIONS, Credential.newSalt(random), password))
                        .toList());
    }

    public KafkaPrincipal principal() {
        return new KafkaPrincipal(KafkaPrincipal.USER_TYPE, name);
    }

    public @Nullable Credential credential(ScramMechanism mechanism) {
        return credentials.stream()
                .filter(credential -> credential.mechanism() == mechanism)
                .findAny()
                .orElse(null);
    }

    /** What a password that is sent as it is gets checked against. */
    public Credential latest() {
        return credentials.get(0);
    }
}
