package dev.headrace.server.peer;

import dev.headrace.protocol.Text;
import dev.headrace.server.tls.Certified;
import java.time.Instant;
import java.util.Locale;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Says why two nodes could not shake hands. TLS engines tell most causes apart only by their words. */
final class Handshakes {
    static final String ONLY_HERE = "it does not speak TLS, which this node requires of other nodes; give every node "
            + PeerTlsSettings.KEYSTORE_NAME + " and " + PeerTlsSettings.TRUSTSTORE_NAME;
    static final String ONLY_THERE = "it speaks TLS, and this node has no certificate for other nodes; give every node "
            + PeerTlsSettings.KEYSTORE_NAME + " and " + PeerTlsSettings.TRUSTSTORE_NAME;

    // The JDK's words, and BoringSSL's.
    private static final Pattern NO_CERTIFICATE =
            Pattern.compile("empty client certificate chain|peer_did_not_return_a_certificate");
    private static final Pattern REFUSED_OURS = Pattern.compile("alert.*(certificate|unknown_ca)");
    private static final Pattern NOT_TLS = Pattern.compile("not an ssl/tls record");

    private Handshakes() {}

    /** Null unless a certificate, or the lack of one, is the cause: only that shows that trying again is of no use. */
    static @Nullable String explain(Throwable failure, Certified own) {
        String why = null;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof PeerMaterial.NotAMember) {
                return cause.getMessage();
            }
            if (why == null && cause instanceof SSLException) {
                why = explain(String.valueOf(cause.getMessage()).toLowerCase(Locale.ROOT), own);
            }
        }
        return why;
    }

    private static @Nullable String explain(String words, Certified own) {
        if (NO_CERTIFICATE.matcher(words).find()) {
            return "it showed no certificate; only nodes, each with its " + PeerTlsSettings.KEYSTORE_NAME
                    + ", belong on this port";
        }
        if (REFUSED_OURS.matcher(words).find()) {
            return "it refused this node's certificate " + PeerMaterial.subjectOf(own.certificate()) + remedyFor(own);
        }
        return NOT_TLS.matcher(words).find() ? ONLY_HERE : null;
    }

    private static String remedyFor(Certified own) {
        if (Instant.now().isAfter(own.expiry())) {
            return ", which expired at " + own.expiry() + "; renew it";
        }
        return " from the authority "
                + Text.quote(own.certificate().getIssuerX500Principal().getName())
                + "; use one from an authority in that node's " + PeerTlsSettings.TRUSTSTORE_NAME
                + ", or see its log for the reason";
    }
}
