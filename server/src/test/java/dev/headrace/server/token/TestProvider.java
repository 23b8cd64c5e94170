package dev.headrace.server.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSSignerFactory;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** An identity provider that publishes its keys on loopback. */
@SuppressWarnings("JavaUtilDate")
public final class TestProvider implements AutoCloseable {
    static final String ISSUER = "test-provider";
    static final String AUDIENCE = "headrace";

    final JWK first = newKey("first");
    final AtomicInteger reads = new AtomicInteger();
    volatile int status = 200;
    volatile String body;
    private final HttpServer server;

    public TestProvider() {
        publish(first);
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", exchange -> {
            reads.incrementAndGet();
            byte[] bytes = body.getBytes(UTF_8);
            exchange.getResponseHeaders().set("Location", "/elsewhere");
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
            exchange.close();
        });
        server.start();
    }

    /** Those with which a node accepts its tokens. */
    public Map<String, String> nodeSettings() {
        return Map.of(
                "sasl.oauthbearer.jwks.endpoint.url",
                "http://localhost:" + server.getAddress().getPort() + "/keys",
                "sasl.oauthbearer.expected.issuer",
                ISSUER,
                "sasl.oauthbearer.expected.audience",
                "other," + AUDIENCE);
    }

    public String token(String subject, long expiresAtMs) {
        return sign(first, claims(subject, expiresAtMs));
    }

    void publish(JWK... keys) {
        body = new JWKSet(List.of(keys)).toString();
    }

    static JWK newKey(String id) {
        try {
            return new ECKeyGenerator(Curve.P_256)
                    .keyID(id)
                    .algorithm(JWSAlgorithm.ES256)
                    .generate();
        } catch (JOSEException e) {
            throw new AssertionError(e);
        }
    }

    static JWTClaimsSet.Builder claims(String subject, long expiresAtMs) {
        return new JWTClaimsSet.Builder()
                .issuer(ISSUER)
                .audience(AUDIENCE)
                .subject(subject)
                .expirationTime(new Date(expiresAtMs));
    }

    static String sign(JWK key, JWTClaimsSet.Builder claims) {
        var algorithm = JWSAlgorithm.parse(key.getAlgorithm().getName());
        var token = new SignedJWT(
                new JWSHeader.Builder(algorithm).keyID(key.getKeyID()).build(), claims.build());
        try {
            token.sign(new DefaultJWSSignerFactory().createJWSSigner(key, algorithm));
        } catch (JOSEException e) {
            throw new AssertionError(e);
        }
        return token.serialize();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
