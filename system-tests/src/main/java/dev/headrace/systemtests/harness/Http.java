package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Calls a node's HTTP interface, on a new connection each time. */
public final class Http {
    private static final int TIMEOUT_MS = 20_000;

    /** What the node said. */
    public record Reply(int status, String body) {
        public boolean isOk() {
            return status == HttpURLConnection.HTTP_OK;
        }
    }

    private Http() {}

    static Reply call(Broker node, String method, String path, @Nullable String json) {
        try {
            HttpURLConnection http = open(node, path);
            http.setRequestMethod(method);
            http.setRequestProperty("Connection", "close");
            http.setConnectTimeout(TIMEOUT_MS);
            http.setReadTimeout(TIMEOUT_MS);
            try {
                if (json != null) {
                    http.setDoOutput(true);
                    http.setRequestProperty("Content-Type", "application/json");
                    http.getOutputStream().write(json.getBytes(StandardCharsets.UTF_8));
                }
                int status = http.getResponseCode();
                InputStream body =
                        status < HttpURLConnection.HTTP_BAD_REQUEST ? http.getInputStream() : http.getErrorStream();
                return new Reply(status, body == null ? "" : new String(body.readAllBytes(), StandardCharsets.UTF_8));
            } finally {
                http.disconnect();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static HttpURLConnection open(Broker node, String path) throws IOException {
        String scheme = node.sockets() instanceof SSLSocketFactory ? "https://" : "http://";
        var http = (HttpURLConnection)
                URI.create(scheme + node.bootstrap() + path).toURL().openConnection(Proxy.NO_PROXY);
        if (node.sockets() instanceof SSLSocketFactory tls) {
            ((HttpsURLConnection) http).setSSLSocketFactory(tls);
        }
        return http;
    }
}
