package dev.headrace.cluster.login;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.util.random.RandomGenerator;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** What RFC 5802 has a server keep in place of a password. */
public record Credential(ScramMechanism mechanism, int iterations, Secret salt, Secret storedKey, Secret serverKey) {
    public static final int DEFAULT_ITERATIONS = 8192;

    private static final int SALT_BITS = 130;

    /** Takes milliseconds on purpose, so it is not for an event loop. The password must not be empty. */
    public static Credential ofPassword(ScramMechanism mechanism, int iterations, byte[] salt, String password) {
        return ofSaltedPassword(mechanism, iterations, salt, salted(mechanism, iterations, salt, password));
    }

    static byte[] salted(ScramMechanism mechanism, int iterations, byte[] salt, String password) {
        try {
            return new ScramFormatter(mechanism).saltedPassword(password, salt, iterations);
        } catch (GeneralSecurityException e) {
            throw lacking(mechanism, e);
        }
    }

    public static Credential ofSaltedPassword(ScramMechanism mechanism, int iterations, byte[] salt, byte[] salted) {
        try {
            ScramCredential keys = new ScramFormatter(mechanism).generateCredential(salt, salted, iterations);
            return new Credential(
                    mechanism,
                    iterations,
                    new Secret(salt),
                    new Secret(keys.storedKey()),
                    new Secret(keys.serverKey()));
        } catch (GeneralSecurityException e) {
            throw lacking(mechanism, e);
        }
    }

    /** A number in base 36, as Kafka's admin client makes them, so that a salt does not tell who made it. */
    public static byte[] newSalt(RandomGenerator random) {
        byte[] bits = new byte[SALT_BITS / Byte.SIZE + 1];
        random.nextBytes(bits);
        return saltFrom(bits);
    }

    /** As {@link #newSalt}, from at least 17 random bytes. */
    public static byte[] saltFrom(byte[] random) {
        return new BigInteger(1, random)
                .shiftRight(random.length * Byte.SIZE - SALT_BITS)
                .toString(Character.MAX_RADIX)
                .getBytes(US_ASCII);
    }

    /** The size of the mechanism's keys and salted passwords. */
    public static int keyBytes(ScramMechanism mechanism) {
        return switch (mechanism) {
            case SCRAM_SHA_256 -> 32;
            case SCRAM_SHA_512 -> 64;
        };
    }

    /** As slow as {@link #ofPassword}. */
    public boolean matches(String password) {
        return !password.isEmpty()
                && ofPassword(mechanism, iterations, salt.bytes(), password)
                        .storedKey
                        .equals(storedKey);
    }

    private static IllegalStateException lacking(ScramMechanism mechanism, GeneralSecurityException cause) {
        return new IllegalStateException("This Java runtime cannot compute " + mechanism.mechanismName(), cause);
    }
}
