package dev.headrace.cluster.raft;

import java.net.SocketAddress;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;

/** How members prove themselves to each other. What it presents and trusts may change. Any thread may call it. */
public interface MemberTls {
    String PROTOCOL = "TLSv1.3";

    KeyManager keys();

    TrustManager trust();

    /**
     * Takes note of a connection that was accepted, and has yet to prove itself.
     *
     * @param hangUp run, on any thread, if there are too many such
     * @return what to run, once or more often, when its handshake is over or it has closed
     */
    Runnable expect(SocketAddress peer, Runnable hangUp);

    /**
     * Takes note of a finished handshake.
     *
     * @param hangUp run, at once or later and on any thread, if the other end is no longer trusted
     * @return what to run when the connection has closed
     */
    Runnable follow(SSLSession session, Runnable hangUp);

    /** Tells the operator of a handshake that failed, unless the connection merely broke. */
    void report(SocketAddress peer, Throwable failure);
}
