package dev.headrace.embedded;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Ports that stay free while their node is stopped. They lie below the ranges that systems give to outgoing
 * connections, and holding the UDP port of the same number keeps other test runs from choosing them.
 */
final class FreePorts implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

    private static final int FIRST = 20_000;
    private static final int END = 32_000;
    private static final int MAX_ATTEMPTS = 1_000;

    private final List<Integer> chosenByUser;
    private final List<DatagramSocket> claims = new ArrayList<>();

    FreePorts(List<Integer> chosenByUser) {
        this.chosenByUser = chosenByUser;
    }

    @SuppressWarnings("AddressSelection") // A literal address has nothing to select from.
    int take() throws IOException {
        InetAddress loopback = InetAddress.getByName(LOOPBACK);
        BindException last = null;
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST, END);
            if (chosenByUser.contains(port)) {
                continue;
            }
            var address = new InetSocketAddress(loopback, port);
            try (var trial = new ServerSocket()) {
                // UDP first: trying the TCP port of another run could make its node's restart fail.
                claims.add(new DatagramSocket(address));
                trial.bind(address);
                return port;
            } catch (BindException taken) {
                last = taken;
            }
        }
        throw new IOException("No port from " + FIRST + " to " + END + " is free", last);
    }

    @Override
    public void close() {
        claims.forEach(DatagramSocket::close);
    }
}
