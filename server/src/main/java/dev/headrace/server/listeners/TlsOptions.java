package dev.headrace.server.listeners;

import dev.headrace.server.tls.KeyFiles;
import dev.headrace.server.tls.TrustFile;
import io.netty.handler.ssl.ClientAuth;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.security.ssl.SslPrincipalMapper;
import org.jspecify.annotations.Nullable;

/**
 * A listener's TLS, as its settings describe it. No file has been read.
 *
 * @param trust the authorities of clients' certificates; null exactly if none is asked for
 * @param ciphers none for the library's choice
 */
public record TlsOptions(
        KeyFiles key,
        ClientAuth clientAuth,
        @Nullable TrustFile trust,
        SslPrincipalMapper names,
        List<String> protocols,
        List<String> ciphers) {

    public List<Path> files() {
        return trust == null
                ? key.paths()
                : Stream.concat(key.paths().stream(), Stream.of(trust.path())).toList();
    }
}
