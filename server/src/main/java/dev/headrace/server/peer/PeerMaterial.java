package dev.headrace.server.peer;

import dev.headrace.protocol.Text;
import dev.headrace.server.tls.BadMaterial;
import dev.headrace.server.tls.Certified;
import dev.headrace.server.tls.KeyFiles;
import dev.headrace.server.tls.TrustFile;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.X509TrustManager;
import javax.security.auth.x500.X500Principal;

/**
 * What a node shows to other nodes and whom it takes for one, as its files had it at one moment. Membership is a
 * certificate from one of the authorities. Its host names do not count, since addresses change and peers go by id.
 */
record PeerMaterial(Certified own, List<X509Certificate> authorities, X509TrustManager checker) {
    /** TLS 1.3 has no key exchange that a certificate's usage depends on, and the JDK calls that so. */
    private static final String ANY_EXCHANGE = "UNKNOWN";

    /** Its message says of the other end why, and what to do. */
    static final class NotAMember extends CertificateException {
        NotAMember(String why, Throwable cause) {
            super(why, cause);
        }
    }

    static List<Path> paths(KeyFiles keys, TrustFile members, List<TrustFile> clients) {
        List<Path> paths = new ArrayList<>(keys.paths());
        paths.add(members.path());
        clients.forEach(file -> paths.add(file.path()));
        return paths;
    }

    /** Refuses files with which this node would not admit itself, or would admit a client. */
    static PeerMaterial load(KeyFiles keys, TrustFile members, List<TrustFile> clients) throws BadMaterial {
        X509TrustManager checker = members.load();
        var material = new PeerMaterial(keys.load(Instant.now()), List.of(checker.getAcceptedIssuers()), checker);
        String kind = material.own.key().getAlgorithm();
        if (!kind.equals("RSA") && !kind.equals("EC")) {
            // Netty's BoringSSL signs with no others.
            throw new BadMaterial("The key of " + name(keys.store()) + " is " + kind + "; between nodes use RSA or EC");
        }
        try {
            material.check(material.own.chain().toArray(X509Certificate[]::new));
        } catch (NotAMember e) {
            throw new BadMaterial(
                    "Other nodes would not admit this one with " + name(keys.store()) + ": " + e.getMessage(), e);
        }
        for (TrustFile file : clients) {
            for (X509Certificate authority : file.certificates()) {
                if (material.authorities.stream().anyMatch(ours -> isOrVouchesFor(ours, authority))) {
                    throw new BadMaterial(name(members.path()) + " covers the authority " + subjectOf(authority)
                            + ", which " + name(file.path()) + " trusts for clients, so a client could join as a node;"
                            + " give the nodes an authority of their own, as 'headrace tls init' makes one");
                }
            }
        }
        return material;
    }

    private static boolean isOrVouchesFor(X509Certificate ours, X509Certificate other) {
        try {
            other.verify(ours.getPublicKey());
            return true;
        } catch (GeneralSecurityException signedByAnother) {
            return other.getPublicKey().equals(ours.getPublicKey());
        }
    }

    /** Every node both dials and listens, so a certificate for only one of the two is none of a node's. */
    void check(X509Certificate[] chain) throws NotAMember {
        try {
            checker.checkClientTrusted(chain, ANY_EXCHANGE);
            checker.checkServerTrusted(chain, ANY_EXCHANGE);
        } catch (CertificateException e) {
            throw new NotAMember("its certificate " + subjectOf(chain[0]) + " " + faultOf(chain, e), e);
        }
    }

    private String faultOf(X509Certificate[] chain, CertificateException refusal) {
        Instant now = Instant.now();
        Instant from = chain[0].getNotBefore().toInstant();
        Instant until = chain[0].getNotAfter().toInstant();
        if (now.isAfter(until)) {
            return "expired at " + until + "; renew it";
        }
        if (now.isBefore(from)) {
            return "is not valid until " + from + "; correct the clocks of the nodes";
        }
        X500Principal issuer = chain[chain.length - 1].getIssuerX500Principal();
        if (authorities.stream()
                .noneMatch(each -> each.getSubjectX500Principal().equals(issuer))) {
            return "is from the authority " + Text.quote(issuer.getName()) + ", and this node's "
                    + PeerTlsSettings.TRUSTSTORE_NAME + " has only " + authorityNames()
                    + "; use a certificate from there, or add that authority on every node";
        }
        return "is not accepted: " + Text.quote(refusal.getMessage())
                + "; a node needs one that its authority issued for both servers and clients";
    }

    private String authorityNames() {
        return authorities.stream().map(PeerMaterial::subjectOf).sorted().collect(Collectors.joining(" and "));
    }

    static String subjectOf(X509Certificate certificate) {
        return Text.quote(certificate.getSubjectX500Principal().getName());
    }

    private static String name(Path file) {
        return Text.escape(file.toString());
    }

    @Override
    public String toString() {
        return subjectOf(own.certificate()) + " from "
                + Text.quote(own.certificate().getIssuerX500Principal().getName()) + ", valid until " + own.expiry()
                + ", trusting " + authorityNames();
    }
}
