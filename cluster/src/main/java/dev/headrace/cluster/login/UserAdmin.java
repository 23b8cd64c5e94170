package dev.headrace.cluster.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.AlterUser;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** Checks and commits changes to users. Any thread may call it, and nothing blocks. */
public final class UserAdmin {
    public static final String SET = "user.set";
    public static final String DELETE = "user.delete";
    public static final String NAME_ADVICE =
            "Give a name in ASCII and without ':', or SCRAM or HTTP could not carry it.";
    public static final int MAX_NAME_BYTES = 200;
    public static final int MAX_SALT_BYTES = 256;

    /** In an ACL they stand for others. */
    private static final Set<String> RESERVED = Set.of(KafkaPrincipal.ANONYMOUS.getName(), "*");

    /** A credential as Kafka's API has it, unchecked. A mechanism is given by its number there. */
    public record Upsertion(byte mechanism, int iterations, Secret salt, Secret saltedPassword) {}

    private final RandomGenerator random;

    /** It must be safe for several threads, and for making keys. */
    public UserAdmin(RandomGenerator random) {
        this.random = random;
    }

    /** Makes all the changes to one user, or none. */
    public CompletableFuture<Outcome> alter(String name, List<Upsertion> set, List<Byte> removed, Auditor by) {
        return by.carryOut(deed(name, set, removed), image -> {
            checkName(name);
            List<ScramMechanism> gone =
                    removed.stream().map(UserAdmin::mechanism).toList();
            List<Byte> all = Stream.concat(removed.stream(), set.stream().map(Upsertion::mechanism))
                    .toList();
            if (Set.copyOf(all).size() < all.size()) {
                throw new Refusal(Errors.DUPLICATE_RESOURCE, "The request changes one credential twice; name it once");
            }
            return new AlterUser(
                    name,
                    new Uuid(random.nextLong(), random.nextLong()),
                    set.stream().map(UserAdmin::credential).toList(),
                    gone,
                    Secret.randomKey(random));
        });
    }

    /** Sets it for every mechanism. Unlike the others, it is as slow as {@link Credential#ofPassword}. */
    public CompletableFuture<Outcome> setPassword(String name, String password, Auditor by) {
        List<Upsertion> all = Stream.of(ScramMechanism.values())
                .map(mechanism -> {
                    byte[] salt = Credential.newSalt(random);
                    byte[] salted = Credential.salted(mechanism, Credential.DEFAULT_ITERATIONS, salt, password);
                    return new Upsertion(
                            mechanism.type(), Credential.DEFAULT_ITERATIONS, new Secret(salt), new Secret(salted));
                })
                .toList();
        return alter(name, all, List.of(), by);
    }

    /** Kafka's API takes other names too. */
    public static boolean canLogIn(String name) {
        return name.matches("[ -~&&[^:]]+");
    }

    private static Deed deed(String name, List<Upsertion> set, List<Byte> removed) {
        Stream<String> parts = Stream.concat(
                set.stream().map(each -> nameOf(each.mechanism()) + " iterations=" + each.iterations()),
                removed.stream().map(type -> (set.isEmpty() ? "" : "delete ") + nameOf(type)));
        return new Deed(set.isEmpty() ? DELETE : SET, name, parts.collect(joining(", ")));
    }

    private static void checkName(String name) {
        if (name.isEmpty()
                || name.getBytes(UTF_8).length > MAX_NAME_BYTES
                || !Text.escape(name).equals(name)) {
            throw unacceptable("A user's name takes 1 to " + MAX_NAME_BYTES + " bytes, and no control character");
        }
        if (RESERVED.contains(name)) {
            throw unacceptable("The name " + Text.quote(name) + " has a meaning of its own in ACLs; choose another");
        }
    }

    private static Credential credential(Upsertion given) {
        ScramMechanism mechanism = mechanism(given.mechanism());
        byte[] salt = given.salt().bytes();
        byte[] salted = given.saltedPassword().bytes();
        if (given.iterations() < mechanism.minIterations() || given.iterations() > mechanism.maxIterations()) {
            throw unacceptable("A credential takes " + mechanism.minIterations() + " to " + mechanism.maxIterations()
                    + " iterations, not " + given.iterations());
        }
        if (salt.length == 0 || salt.length > MAX_SALT_BYTES) {
            throw unacceptable("A salt takes 1 to " + MAX_SALT_BYTES + " bytes, not " + salt.length);
        }
        if (salted.length != Credential.keyBytes(mechanism)) {
            throw unacceptable("A salted password for " + mechanism.mechanismName() + " has "
                    + Credential.keyBytes(mechanism) + " bytes; check how the client computes it");
        }
        return Credential.ofSaltedPassword(mechanism, given.iterations(), salt, salted);
    }

    private static ScramMechanism mechanism(byte type) {
        return ofType(type)
                .findAny()
                .orElseThrow(() -> new Refusal(
                        Errors.UNSUPPORTED_SASL_MECHANISM,
                        "There is no SCRAM mechanism " + type + "; use SCRAM-SHA-256 or SCRAM-SHA-512"));
    }

    private static String nameOf(byte type) {
        return ofType(type).map(ScramMechanism::mechanismName).findAny().orElse("mechanism " + type);
    }

    private static Stream<ScramMechanism> ofType(byte type) {
        return Stream.of(ScramMechanism.values()).filter(mechanism -> mechanism.type() == type);
    }

    private static Refusal unacceptable(String message) {
        return new Refusal(Errors.UNACCEPTABLE_CREDENTIAL, message);
    }
}
