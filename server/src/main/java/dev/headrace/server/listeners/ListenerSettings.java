package dev.headrace.server.listeners;

import dev.headrace.cluster.settings.Setting;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.tls.KeyFiles;
import dev.headrace.server.tls.Password;
import dev.headrace.server.tls.TrustFile;
import io.netty.handler.ssl.ClientAuth;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.ssl.SslPrincipalMapper;
import org.jspecify.annotations.Nullable;

/**
 * The TLS settings that a node was given: for all listeners, or, as in Kafka, for one under {@code listener.name.NAME.}.
 * It notes which were read, so that none is accepted and ignored. What is wrong is a {@link Refusal}.
 */
public final class ListenerSettings {
    private static final String PREFIX = "listener.name.";
    private static final Pattern FOR_ONE = Pattern.compile("listener\\.name\\.[a-z0-9-]+\\.(.+)");

    private final Map<String, String> given = new TreeMap<>();
    private final Set<String> unread;

    /** Takes those of a node's normalized settings that are about TLS with clients. */
    public ListenerSettings(Map<String, String> settings) {
        settings.forEach((name, text) -> {
            if (forOneListener(name) != null || TlsSettings.CATALOGUE.find(name) != null) {
                given.put(name, text);
            }
        });
        unread = new TreeSet<>(given.keySet());
    }

    /** The setting that such a name gives for one listener, or null for any other name. */
    public static @Nullable Setting<?> forOneListener(String name) {
        Matcher parts = FOR_ONE.matcher(name);
        return parts.matches() ? TlsSettings.CATALOGUE.require(parts.group(1)) : null;
    }

    /** Null for plaintext. Unless the option says, a listener has TLS if it has a key. */
    public @Nullable TlsOptions tlsOf(ListenerOption option) {
        String listener = option.name();
        if (Boolean.FALSE.equals(option.tls())) {
            return null;
        }
        Path store = path(listener, TlsSettings.KEYSTORE);
        if (store == null) {
            if (option.tls() != null) {
                throw refusal("--listener " + listener + " has tls=on but no certificate; set " + TlsSettings.KEYSTORE);
            }
            return null;
        }
        var key = new KeyFiles(
                store,
                path(listener, TlsSettings.KEY),
                password(listener, TlsSettings.KEYSTORE_PASSWORD),
                password(listener, TlsSettings.KEY_PASSWORD));
        ClientAuth clientAuth = switch (get(listener, TlsSettings.CLIENT_AUTH)) {
            case "required" -> ClientAuth.REQUIRE;
            case "requested" -> ClientAuth.OPTIONAL;
            default -> ClientAuth.NONE;
        };
        boolean asks = clientAuth != ClientAuth.NONE;
        return new TlsOptions(
                key,
                clientAuth,
                asks ? trust(listener) : null,
                SslPrincipalMapper.fromRules(
                        asks ? get(listener, TlsSettings.PRINCIPAL_RULES) : TlsSettings.PRINCIPAL_RULES.defaultValue()),
                get(listener, TlsSettings.PROTOCOLS),
                get(listener, TlsSettings.CIPHERS));
    }

    /** Falling back on the system's authorities would let anyone with a public certificate in. */
    private TrustFile trust(String listener) {
        Path file = path(listener, TlsSettings.TRUSTSTORE);
        if (file == null) {
            throw refusal(
                    nameFor(listener, TlsSettings.CLIENT_AUTH) + " asks clients for certificates, but nothing says"
                            + " whose to trust; set " + TlsSettings.TRUSTSTORE);
        }
        return new TrustFile(file, password(listener, TlsSettings.TRUSTSTORE_PASSWORD));
    }

    /** After {@link #tlsOf} for every listener. A blank or default value asks for nothing, so it may be unread. */
    public void checkAllAreUsed() {
        for (String name : unread) {
            Setting<?> setting = Objects.requireNonNullElseGet(
                    TlsSettings.CATALOGUE.find(name), () -> Objects.requireNonNull(forOneListener(name)));
            if (!setting.defaultText().equals(given.get(name))) {
                throw refusal(name + " is set, but no listener would use it; it takes "
                        + (name.startsWith(PREFIX) ? "a --listener of that name" : "a listener")
                        + " with TLS, which " + TlsSettings.KEYSTORE + " turns on"
                        + (name.contains("truststore") || name.contains("principal")
                                ? ", and " + TlsSettings.CLIENT_AUTH
                                : ""));
            }
        }
    }

    /** A listener with its own key store shares neither the others' key file nor their passwords. */
    private String nameFor(String listener, Setting<?> setting) {
        String own = PREFIX + listener + ".";
        boolean ownKey = setting.name().startsWith("ssl.key") && given.containsKey(own + TlsSettings.KEYSTORE.name());
        return ownKey || given.containsKey(own + setting.name()) ? own + setting.name() : setting.name();
    }

    private <T> T get(String listener, Setting<T> setting) {
        String name = nameFor(listener, setting);
        unread.remove(name);
        String text = given.get(name);
        return text == null ? setting.defaultValue() : setting.parse(text);
    }

    private Password password(String listener, Setting<String> setting) {
        return new Password(get(listener, setting), nameFor(listener, setting));
    }

    private @Nullable Path path(String listener, Setting<String> setting) {
        String text = get(listener, setting);
        try {
            return text.isEmpty() ? null : Path.of(text);
        } catch (InvalidPathException e) {
            throw refusal(nameFor(listener, setting) + " is " + Text.quote(text) + ", which is not a path; correct it");
        }
    }

    private static Refusal refusal(String message) {
        return new Refusal(Errors.INVALID_CONFIG, message);
    }
}
