package dev.headrace.systemtests.packages;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Passes connections on, as a container engine does for a published port. */
@SuppressWarnings("AddressSelection") // The addresses are literal.
final class PublishedPort implements AutoCloseable {
    private final ServerSocket listening;

    PublishedPort(String fromAddress, int fromPort, String toAddress, int toPort) throws IOException {
        listening = new ServerSocket(fromPort, 50, InetAddress.getByName(fromAddress));
        inBackground(() -> {
            while (true) {
                Socket client = listening.accept();
                Socket server = new Socket(toAddress, toPort);
                copy(client, server);
                copy(server, client);
            }
        });
    }

    private static void copy(Socket from, Socket to) {
        inBackground(() -> {
            try (from;
                    to) {
                from.getInputStream().transferTo(to.getOutputStream());
            }
        });
    }

    private interface SocketWork {
        void run() throws IOException;
    }

    private static void inBackground(SocketWork work) {
        var thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // That is how each of these threads ends.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listening.close();
    }
}
