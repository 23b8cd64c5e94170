package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Free loopback TCP ports that stay free while their broker is down.
 *
 * <p>They lie below every common ephemeral range, so no outgoing connection takes one. Holding the UDP port of the
 * same number reserves each against other test runs on this machine, and the kernel drops that claim with this JVM.
 */
public final class Ports implements AutoCloseable {
    public static final String LOOPBACK = "127.0.0.1";

    private static final int FIRST = 20_000;
    private static final int END = 32_000;
    private static final int MAX_ATTEMPTS = 1_000;

    private final List<DatagramSocket> claims = new ArrayList<>();

    @SuppressWarnings("AddressSelection") // A literal address has nothing to select from.
    public static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(LOOPBACK, port);
    }

    /** Reserves one more port until {@link #close}. */
    public synchronized int reserve() {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST, END);
            if (claim(loopback(port))) {
                return port;
            }
        }
        throw new IllegalStateException("No free port between " + FIRST + " and " + END);
    }

    /** Reserves this very port until {@link #close}, unless it is in use. */
    public synchronized boolean tryReserve(int port) {
        return claim(loopback(port));
    }

    private boolean claim(InetSocketAddress address) {
        try {
            // UDP first: trying the TCP port of another run could make its broker's restart fail.
            var claim = new DatagramSocket(address);
            try (var trial = new ServerSocket()) {
                trial.bind(address);
            } catch (IOException e) {
                claim.close();
                throw e;
            }
            claims.add(claim);
            return true;
        } catch (BindException taken) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() {
        claims.forEach(DatagramSocket::close);
        claims.clear();
    }
}
