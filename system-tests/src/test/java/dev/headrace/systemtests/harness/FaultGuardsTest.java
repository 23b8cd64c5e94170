package dev.headrace.systemtests.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import javax.net.ssl.SSLSocketFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FaultGuardsTest {
    @Test
    void noDiskIsMountedOutsideAPrivateNamespace(@TempDir Path directory) {
        assertThatThrownBy(() -> new OwnDisk(directory.resolve("data"), 1 << 20))
                .hasMessageContaining("only in a private mount namespace");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aPlainPortDoesNotPassForTls() throws Exception {
        try (var plain = new ServerSocket()) {
            plain.bind(Ports.loopback(0));
            var answer = new FutureTask<>(() -> {
                try (Socket accepted = plain.accept()) {
                    accepted.getOutputStream().write("plain text".getBytes(StandardCharsets.US_ASCII));
                }
                return true;
            });
            new Thread(answer, "plain-port").start();

            var sockets = (SSLSocketFactory) SSLSocketFactory.getDefault();
            assertThatThrownBy(() -> Certificates.requireHandshake(sockets, plain.getLocalPort()))
                    .hasMessageContaining("shows no certificate");
            answer.get();
        }
    }
}
