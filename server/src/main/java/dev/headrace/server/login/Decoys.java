package dev.headrace.server.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.User;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.jspecify.annotations.Nullable;

/**
 * Credentials for names that have none, which no password matches. SCRAM shows anyone a name's salt and iterations, and
 * the iterations set how long a check takes. So a decoy is the same on every node and at every attempt, and has the
 * shape of a real user's. Immutable.
 */
final class Decoys {
    private static final Pattern USUAL_SALT = Pattern.compile("[0-9a-z]{20,26}");
    private static final int USUAL = 0;
    /** While there is no user, there is no key either, and nothing to hide. */
    private static final Secret NO_KEY = new Secret(new byte[1]);

    /** What an outsider can learn of a credential. {@code saltBytes} is {@link #USUAL} for a salt like our own. */
    private record Shape(ScramMechanism mechanism, int iterations, int saltBytes) {
        static final Comparator<Shape> ORDER = Comparator.comparingInt(Shape::iterations)
                .thenComparingInt(Shape::saltBytes)
                .thenComparing(Shape::mechanism);

        static Shape of(Credential credential) {
            byte[] salt = credential.salt().bytes();
            boolean usual = USUAL_SALT.matcher(new String(salt, ISO_8859_1)).matches();
            return new Shape(credential.mechanism(), credential.iterations(), usual ? USUAL : salt.length);
        }
    }

    private final Logins logins;
    private final Secret key;
    private final List<Shape> latest;
    private final Map<ScramMechanism, List<Shape>> byMechanism = new EnumMap<>(ScramMechanism.class);

    Decoys(Logins logins) {
        this.logins = logins;
        this.key = logins.decoyKey().equals(Secret.NONE) ? NO_KEY : logins.decoyKey();
        this.latest = shapes(logins, User::latest, ScramMechanism.SCRAM_SHA_256);
        for (ScramMechanism mechanism : ScramMechanism.values()) {
            byMechanism.put(mechanism, shapes(logins, user -> user.credential(mechanism), mechanism));
        }
    }

    private static List<Shape> shapes(
            Logins logins, Function<User, @Nullable Credential> choice, ScramMechanism otherwise) {
        List<Shape> shapes = logins.users().stream()
                .map(choice)
                .filter(Objects::nonNull)
                .map(Shape::of)
                .sorted(Shape.ORDER)
                .toList();
        return shapes.isEmpty() ? List.of(new Shape(otherwise, Credential.DEFAULT_ITERATIONS, USUAL)) : shapes;
    }

    @SuppressWarnings("ReferenceEquality") // They are the same object until something changes.
    boolean areFor(Logins current) {
        return logins == current;
    }

    Credential forScram(String name, ScramMechanism mechanism) {
        return decoy(name, Objects.requireNonNull(byMechanism.get(mechanism)));
    }

    Credential forPassword(String name) {
        return decoy(name, latest);
    }

    private Credential decoy(String name, List<Shape> shapes) {
        // A fraction of the sorted list, so that a further user changes the shape of few decoys.
        long fraction =
                Integer.toUnsignedLong(ByteBuffer.wrap(hash(name, "shape")).getInt());
        Shape shape = shapes.get((int) ((fraction * shapes.size()) >>> Integer.SIZE));
        var unmatched = new Secret(new byte[Credential.keyBytes(shape.mechanism())]);
        return new Credential(
                shape.mechanism(), shape.iterations(), new Secret(salt(name, shape)), unmatched, unmatched);
    }

    /** It changes with the shape, as a real one would. */
    private byte[] salt(String name, Shape shape) {
        String purpose = shape.mechanism().mechanismName() + " " + shape.iterations() + " " + shape.saltBytes();
        if (shape.saltBytes() == USUAL) {
            return Credential.saltFrom(hash(name, purpose));
        }
        var salt = new ByteArrayOutputStream();
        while (salt.size() < shape.saltBytes()) {
            salt.writeBytes(hash(name, purpose + " " + salt.size()));
        }
        return Arrays.copyOf(salt.toByteArray(), shape.saltBytes());
    }

    private byte[] hash(String name, String purpose) {
        return KeyedHash.of(key, purpose.getBytes(UTF_8), name.getBytes(UTF_8));
    }
}
