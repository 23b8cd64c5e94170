package dev.headrace.server.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keys and certificates as PEM text. A key may be PKCS#8 or in OpenSSL's older RSA and EC forms, encrypted or not. */
public final class Pem {
    private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]++)-----");
    private static final String PLAIN_KEY = "-----BEGIN PRIVATE KEY-----";
    private static final int LINE_CHARS = 64;

    private Pem() {}

    public static String of(List<X509Certificate> certificates) {
        var text = new StringBuilder();
        for (X509Certificate certificate : certificates) {
            try {
                text.append(block("CERTIFICATE", certificate.getEncoded()));
            } catch (CertificateException e) {
                throw new IllegalArgumentException("A certificate has no encoding", e);
            }
        }
        return text.toString();
    }

    /** As PKCS#8, not encrypted. */
    public static String of(PrivateKey key) {
        return block("PRIVATE KEY", key.getEncoded());
    }

    private static String block(String label, byte[] der) {
        String body = Base64.getMimeEncoder(LINE_CHARS, new byte[] {'\n'}).encodeToString(der);
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }

    /** At least one, in the file's order. */
    static List<X509Certificate> certificates(MaterialFile file) throws BadMaterial {
        List<X509Certificate> certificates = new ArrayList<>();
        for (String block : blocks(file, "CERTIFICATE")) {
            try {
                certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(block.getBytes(US_ASCII))));
            } catch (CertificateException e) {
                throw new BadMaterial(file + " holds a damaged certificate; write the file again", e);
            }
        }
        if (certificates.isEmpty()) {
            throw new BadMaterial(file + " holds no certificate; name a file with a BEGIN CERTIFICATE line");
        }
        return certificates;
    }

    static PrivateKey key(MaterialFile file, Password password) throws BadMaterial {
        List<String> blocks = blocks(file, "PRIVATE KEY");
        if (blocks.size() != 1) {
            throw new BadMaterial(
                    blocks.isEmpty()
                            ? file + " holds no private key in PEM; add the key to it, or name the key's own file"
                            : file + " holds " + blocks.size() + " private keys; keep only the certificate's");
        }
        String block = blocks.get(0);
        PrivateKey plain = block.startsWith(PLAIN_KEY) ? plainKey(block) : null;
        return plain != null ? plain : OpenSslKeys.read(block, file, password);
    }

    /** The usual form needs only the JDK, which spares a starting node the loading of Bouncy Castle. */
    private static @Nullable PrivateKey plainKey(String block) {
        String body = block.substring(PLAIN_KEY.length(), block.indexOf("-----END "));
        for (String algorithm : List.of("EC", "RSA", "EdDSA")) {
            try {
                var encoded = new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(body));
                return KeyFactory.getInstance(algorithm).generatePrivate(encoded);
            } catch (GeneralSecurityException | IllegalArgumentException e) {
                // It is of another kind, or damaged, which the full parser will say.
            }
        }
        return null;
    }

    /** The blocks whose label ends so. Any block without its end fails the whole file, which may be half written. */
    private static List<String> blocks(MaterialFile file, String labelEnd) throws BadMaterial {
        String text = file.text();
        List<String> blocks = new ArrayList<>();
        int end = 0;
        for (MatchResult begin : BEGIN.matcher(text).results().toList()) {
            String endLine = "-----END " + begin.group(1) + "-----";
            int endLineAt = text.indexOf(endLine, begin.end());
            if (endLineAt < 0 || begin.start() < end) {
                throw cutShort(file);
            }
            end = endLineAt + endLine.length();
            if (begin.group(1).endsWith(labelEnd)) {
                blocks.add(text.substring(begin.start(), end) + "\n");
            }
        }
        if (text.substring(end).strip().startsWith("-")) {
            throw cutShort(file);
        }
        return blocks;
    }

    private static BadMaterial cutShort(MaterialFile file) {
        return new BadMaterial(file + " is cut short: a BEGIN line has no END line; write it again in full");
    }
}
