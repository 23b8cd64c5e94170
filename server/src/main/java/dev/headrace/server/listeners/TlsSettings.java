package dev.headrace.server.listeners;

import static dev.headrace.cluster.settings.Setting.ofChoice;
import static dev.headrace.cluster.settings.Setting.ofList;
import static dev.headrace.cluster.settings.Setting.ofPassword;
import static dev.headrace.cluster.settings.Setting.ofString;

import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.Setting;
import java.util.List;
import org.apache.kafka.common.security.ssl.SslPrincipalMapper;

/** The node settings for TLS with clients. Each can also be given for one listener; see {@link ListenerSettings}. */
public final class TlsSettings {
    private static final List<String> VERSIONS = List.of("TLSv1.2", "TLSv1.3");

    static final Setting<String> KEYSTORE = ofString(
            "ssl.keystore.location",
            "",
            "A PEM or PKCS#12 file with the node's certificate, its issuers and its key. It turns on [TLS](tls.md) for"
                    + " clients.");

    static final Setting<String> KEYSTORE_PASSWORD = ofPassword("ssl.keystore.password", "The password of that file.");

    static final Setting<String> KEY =
            ofString("ssl.key.location", "", "The PEM file with the key, if it is apart from the certificate.");

    static final Setting<String> KEY_PASSWORD =
            ofPassword("ssl.key.password", "The password of the key, if it has its own.");

    static final Setting<String> CLIENT_AUTH = ofChoice(
            "ssl.client.auth",
            "none",
            List.of("none", "requested", "required"),
            "Whether clients are asked for a certificate, which then says who they are.");

    static final Setting<String> TRUSTSTORE = ofString(
            "ssl.truststore.location", "", "A PEM or PKCS#12 file with the authorities of clients' certificates.");

    static final Setting<String> TRUSTSTORE_PASSWORD =
            ofPassword("ssl.truststore.password", "The password of that file.");

    static final Setting<String> PRINCIPAL_RULES = ofString(
                    "ssl.principal.mapping.rules",
                    "DEFAULT",
                    "How a certificate's subject becomes a user's name; the first rule that matches counts.")
            .allowing(TlsSettings::areRules, "DEFAULT or RULE:pattern/replacement/[LU], separated by commas");

    static final Setting<List<String>> PROTOCOLS = ofList(
                    "ssl.enabled.protocols", VERSIONS, VERSIONS, "The versions of TLS that clients may use.")
            .allowing(versions -> !versions.isEmpty(), "TLSv1.2, TLSv1.3 or both");

    static final Setting<List<String>> CIPHERS = ofList(
            "ssl.cipher.suites",
            List.of(),
            List.of(),
            "The cipher suites that clients may use, by their IANA names; none for AES-GCM and ChaCha20 with forward"
                    + " secrecy.");

    public static final Catalogue CATALOGUE = new Catalogue(
            "listener setting",
            List.of(
                    KEYSTORE,
                    KEYSTORE_PASSWORD,
                    KEY,
                    KEY_PASSWORD,
                    CLIENT_AUTH,
                    TRUSTSTORE,
                    TRUSTSTORE_PASSWORD,
                    PRINCIPAL_RULES,
                    PROTOCOLS,
                    CIPHERS));

    private TlsSettings() {}

    private static boolean areRules(String rules) {
        try {
            SslPrincipalMapper unused = SslPrincipalMapper.fromRules(rules);
            return !rules.isEmpty();
        } catch (IllegalArgumentException malformed) {
            return false;
        }
    }
}
