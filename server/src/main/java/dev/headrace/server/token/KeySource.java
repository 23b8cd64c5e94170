package dev.headrace.server.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.jwk.JWKSet;
import dev.headrace.protocol.Refusal;
import dev.headrace.server.tls.TrustFile;
import io.netty.util.NetUtil;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.text.ParseException;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Where a provider's keys are read from. Only the settings say so; a token's own idea of that is never followed. */
public record KeySource(URI url, @Nullable TrustFile trust) {
    static final int TIMEOUT_MS = 5_000;
    static final int MAX_BYTES = 1 << 20;

    /** A refusal does not quote the URL, which may hold a password. */
    static KeySource at(String setting, String text, String trustFile) {
        URI url;
        try {
            url = new URI(text);
        } catch (URISyntaxException e) {
            throw wrong(setting + " is not a URL (" + e.getReason() + "); give one such as file:/etc/jwks.json");
        }
        if (url.getRawUserInfo() != null) {
            throw wrong(setting + " has a user or password; leave that out, since the keys are public");
        }
        String scheme = String.valueOf(url.getScheme());
        boolean usable = switch (scheme) {
            case "file" -> !url.isOpaque() && url.getRawAuthority() == null;
            case "https" -> url.getHost() != null;
            case "http" -> url.getHost() != null && isLoopback(url.getHost());
            default -> false;
        };
        if (!usable) {
            throw wrong(setting + " must be https://HOST/PATH or file:/PATH. Plain http: is for loopback only, since"
                    + " whoever can change the keys can log in as anyone");
        }
        if (!trustFile.isEmpty() && !scheme.equals("https")) {
            throw wrong(setting + " is not https:, so its truststore has no use; remove that setting");
        }
        return new KeySource(url, trustFile.isEmpty() ? null : TrustFile.ofPem(Path.of(trustFile)));
    }

    private static boolean isLoopback(String host) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
        return address == null ? host.equals("localhost") : address.isLoopbackAddress();
    }

    private static Refusal wrong(String reason) {
        return new Refusal(Errors.INVALID_CONFIG, reason);
    }

    /** Blocks. Only public keys are kept. */
    JWKSet read() throws IOException {
        String text;
        try (InputStream in = url.getScheme().equals("file") ? Files.newInputStream(Path.of(url.getPath())) : get()) {
            text = bounded(in);
        }
        try {
            return JWKSet.parse(text).toPublicJWKSet();
        } catch (ParseException | RuntimeException e) {
            throw new IOException("it is not a JWKS, which is a JSON object with a list named keys", e);
        }
    }

    private InputStream get() throws IOException {
        var http = (HttpURLConnection) url.toURL().openConnection();
        if (trust != null && http instanceof HttpsURLConnection https) {
            https.setSSLSocketFactory(trusting(trust).getSocketFactory());
        }
        http.setInstanceFollowRedirects(false);
        http.setRequestProperty("Accept", "application/jwk-set+json, application/json");
        http.setRequestProperty("Connection", "close");
        http.setConnectTimeout(TIMEOUT_MS);
        http.setReadTimeout(TIMEOUT_MS);
        int status = http.getResponseCode();
        if (status != HttpURLConnection.HTTP_OK) {
            http.disconnect();
            throw new IOException("the reply has status " + status);
        }
        return http.getInputStream();
    }

    private static SSLContext trusting(TrustFile authorities) throws IOException {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {authorities.load()}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException("this Java runtime has no TLS", e);
        }
    }

    private static String bounded(InputStream in) throws IOException {
        long startNanos = System.nanoTime();
        var all = new ByteArrayOutputStream();
        byte[] part = new byte[8192];
        for (int count = in.read(part); count >= 0; count = in.read(part)) {
            all.write(part, 0, count);
            if (all.size() > MAX_BYTES || TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) > TIMEOUT_MS) {
                throw new IOException("it did not end within " + MAX_BYTES + " bytes and " + TIMEOUT_MS + " ms");
            }
        }
        return all.toString(UTF_8);
    }
}
