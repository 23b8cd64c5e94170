package dev.headrace.server.peer;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/** Holds a handshake to {@link PeerMaterial#check} and to nothing else: gRPC would also compare host names. */
final class MemberTrust extends X509ExtendedTrustManager {
    private final Supplier<PeerMaterial> material;

    MemberTrust(Supplier<PeerMaterial> material) {
        this.material = material;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        material.get().check(chain);
        // A node that resumed this session later would go on showing a certificate that it has replaced.
        engine.getHandshakeSession().invalidate();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        material.get().check(chain);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        material.get().check(chain);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        material.get().check(chain);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        material.get().check(chain);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        material.get().check(chain);
    }

    /** Naming none makes a caller show whatever it has, so that the log can say what is wrong with it. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
