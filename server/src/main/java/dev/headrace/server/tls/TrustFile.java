package dev.headrace.server.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** A PEM or PKCS#12 file with the certificates of the authorities to trust. */
public record TrustFile(Path path, Password password) {

    public static TrustFile ofPem(Path path) {
        return new TrustFile(path, Password.none("a PEM file in its place"));
    }

    /** Reads the file, and returns what trusts its authorities and no others. */
    public X509ExtendedTrustManager load() throws BadMaterial {
        List<X509Certificate> authorities = certificates();
        try {
            KeyStore anchors = KeyStore.getInstance("PKCS12");
            anchors.load(null, null);
            for (X509Certificate authority : authorities) {
                anchors.setCertificateEntry("authority-" + anchors.size(), authority);
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(anchors);
            return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new BadMaterial("Cannot trust what " + MaterialFile.name(path) + " holds: " + e.getMessage(), e);
        }
    }

    /** At least one. */
    public List<X509Certificate> certificates() throws BadMaterial {
        MaterialFile file = MaterialFile.read(path);
        if (file.isPem()) {
            return Pem.certificates(file);
        }
        KeyStore entries = file.asStore(password);
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            for (String alias : Collections.list(entries.aliases())) {
                if (entries.getCertificate(alias) instanceof X509Certificate certificate) {
                    certificates.add(certificate);
                }
            }
        } catch (KeyStoreException e) {
            throw new IllegalStateException("A store that was loaded says that it was not", e);
        }
        if (certificates.isEmpty()) {
            throw new BadMaterial(file + " holds no certificate marked as trusted; make it with keytool, or give PEM");
        }
        return certificates;
    }
}
