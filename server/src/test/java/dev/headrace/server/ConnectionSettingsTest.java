package dev.headrace.server;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The settings for connections reach a real port. */
class ConnectionSettingsTest {
    @ParameterizedTest
    @ValueSource(strings = {"max.connections", "max.connections.per.ip"})
    void aConnectionBeyondTheSettingIsClosedUntilAnotherEnds(String setting, @TempDir Path directory) throws Exception {
        try (TestNode node = TestNode.start(directory, Map.of(setting, "1"))) {
            try (Socket first = connect(node)) {
                assertThat(isServed(first)).isTrue();
                try (Socket second = connect(node)) {
                    assertThat(isServed(second)).isFalse();
                }
            }
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                try (Socket later = connect(node)) {
                    return isServed(later);
                }
            });
        }
    }

    private static Socket connect(TestNode node) throws IOException {
        var socket = new Socket(InetAddress.getLoopbackAddress(), node.port());
        socket.setSoTimeout(60_000);
        return socket;
    }

    private static boolean isServed(Socket socket) throws IOException {
        try {
            socket.getOutputStream().write("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(US_ASCII));
            return socket.getInputStream().read() == 'H';
        } catch (SocketException reset) {
            return false;
        }
    }
}
