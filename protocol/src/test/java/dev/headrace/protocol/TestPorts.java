package dev.headrace.protocol;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Loopback ports that stay free while their node is down. They lie below the range that the kernel gives to
 * connections, and a UDP socket of the same number keeps other tests off until this JVM ends.
 */
public final class TestPorts {
    private static final List<DatagramSocket> CLAIMS = new ArrayList<>();

    private TestPorts() {}

    public static synchronized int reserve() {
        for (int attempt = 0; attempt < 1000; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(20_000, 32_000);
            try {
                CLAIMS.add(new DatagramSocket(port, InetAddress.getLoopbackAddress()));
                new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
                return port;
            } catch (IOException taken) {
                // Another number will do.
            }
        }
        throw new AssertionError("No free port");
    }
}
