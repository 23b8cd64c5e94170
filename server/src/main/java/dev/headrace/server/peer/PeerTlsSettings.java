package dev.headrace.server.peer;

import static dev.headrace.cluster.settings.Setting.ofPassword;
import static dev.headrace.cluster.settings.Setting.ofString;

import dev.headrace.cluster.settings.Setting;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.tls.KeyFiles;
import dev.headrace.server.tls.Password;
import dev.headrace.server.tls.TrustFile;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The files for TLS between nodes, none of which has been read. No setting falls back on one for clients. */
public record PeerTlsSettings(KeyFiles own, TrustFile members) {
    public static final String KEYSTORE_NAME = "peer.ssl.keystore.location";
    public static final String TRUSTSTORE_NAME = "peer.ssl.truststore.location";

    private static final Setting<String> KEYSTORE = ofString(
            KEYSTORE_NAME,
            "",
            "A PEM or PKCS#12 file with the certificate and key that this node shows to others. It turns on"
                    + " [mutual TLS](tls.md#between-nodes) on the peer and Raft ports.");

    private static final Setting<String> KEYSTORE_PASSWORD =
            ofPassword("peer.ssl.keystore.password", "The password of that file.");

    private static final Setting<String> KEY =
            ofString("peer.ssl.key.location", "", "The PEM file with the key, if it is apart from the certificate.");

    private static final Setting<String> KEY_PASSWORD =
            ofPassword("peer.ssl.key.password", "The password of the key, if it has its own.");

    private static final Setting<String> TRUSTSTORE = ofString(
            TRUSTSTORE_NAME, "", "A PEM or PKCS#12 file with the authorities whose certificates make a node a member.");

    private static final Setting<String> TRUSTSTORE_PASSWORD =
            ofPassword("peer.ssl.truststore.password", "The password of that file.");

    public static final List<Setting<String>> ALL =
            List.of(KEYSTORE, KEYSTORE_PASSWORD, KEY, KEY_PASSWORD, TRUSTSTORE, TRUSTSTORE_PASSWORD);

    /** From a node's normalized settings; null if they have none of these. Half of them is a {@link Refusal}. */
    public static @Nullable PeerTlsSettings of(Map<String, String> given) {
        if (ALL.stream().allMatch(setting -> text(given, setting).isEmpty())) {
            return null;
        }
        var own = new KeyFiles(
                path(given, KEYSTORE),
                text(given, KEY).isEmpty() ? null : path(given, KEY),
                password(given, KEYSTORE_PASSWORD),
                password(given, KEY_PASSWORD));
        return new PeerTlsSettings(own, new TrustFile(path(given, TRUSTSTORE), password(given, TRUSTSTORE_PASSWORD)));
    }

    private static String text(Map<String, String> given, Setting<String> setting) {
        return given.getOrDefault(setting.name(), "");
    }

    private static Password password(Map<String, String> given, Setting<String> setting) {
        return new Password(text(given, setting), setting.name());
    }

    private static Path path(Map<String, String> given, Setting<String> setting) {
        String text = text(given, setting);
        if (text.isEmpty()) {
            throw new Refusal(
                    Errors.INVALID_CONFIG,
                    "TLS between nodes also needs " + setting + "; set it, or leave out every peer.ssl setting");
        }
        try {
            return Path.of(text);
        } catch (InvalidPathException e) {
            throw new Refusal(
                    Errors.INVALID_CONFIG, setting + " is " + Text.quote(text) + ", which is not a path; correct it");
        }
    }
}
