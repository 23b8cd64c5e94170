package dev.headrace.server.token;

import static dev.headrace.server.token.TestProvider.newKey;
import static dev.headrace.server.token.TestProvider.sign;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.OctetKeyPair;
import com.nimbusds.jose.jwk.gen.OctetSequenceKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.server.login.Identity;
import dev.headrace.server.login.Verdict;
import dev.headrace.server.tls.TestCertificates;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("JavaUtilDate")
class ProviderTokensTest {
    private static final String URL = "sasl.oauthbearer.jwks.endpoint.url";
    private static final long HOUR_MS = 3_600_000;

    private final TestProvider provider = new TestProvider();
    private long nowMs = 1_800_000_000_000L;
    private BearerTokens tokens = validator(Map.of());

    @AfterEach
    void stop() {
        provider.close();
    }

    @Test
    void aTokenStandsForItsSubjectUntilItExpiresAndTheSkewHasPassed() {
        String token = provider.token("ada", nowMs + 60_000);

        assertThat(verdict(token))
                .isEqualTo(new Verdict.Accepted(new Identity(new KafkaPrincipal("User", "ada"), null, nowMs + 90_000)));
        nowMs += 89_999;
        assertAccepted(token);
        nowMs += 1;
        assertRefused(token, "expired");
        assertThat(provider.reads).hasValue(1);
    }

    @Test
    void everyClaimIsChecked() {
        assertRefused(sign(provider.first, claims().issuer("elsewhere")), "issuer");
        assertRefused(sign(provider.first, claims().issuer(null)), "issuer");
        assertRefused(sign(provider.first, claims().audience("payroll")), "audience");
        assertRefused(sign(provider.first, claims().audience(List.of())), "audience");
        assertRefused(sign(provider.first, claims().expirationTime(null)), "never expires");
        assertRefused(sign(provider.first, claims().notBeforeTime(new Date(nowMs + 31_000))), "not valid yet");
        assertRefused(sign(provider.first, claims().subject(null)), "no name");
        for (String name : List.of("admin", "ANONYMOUS", "*")) {
            assertRefused(sign(provider.first, claims().subject(name)), "reserved");
        }
    }

    @Test
    void onlyASignatureOfAPublishedKeyPairCounts() throws Exception {
        JWK shared = new OctetSequenceKeyGenerator(256)
                .keyID("shared")
                .algorithm(JWSAlgorithm.HS256)
                .generate();
        provider.body = new JWKSet(List.of(provider.first, shared)).toString(false);

        assertRefused(sign(newKey("first"), claims()), "not valid");
        assertRefused(sign(shared, claims()), "RSA, ECDSA or EdDSA");
        for (String text : List.of(new PlainJWT(claims().build()).serialize(), "", "a.b.c", "bnVsbA.e30.AA")) {
            assertRefused(text, "not a signed JWT");
        }
        assertRefused("a".repeat(BearerTokens.MAX_CHARS + 1), "fewer claims");
    }

    @Test
    void edwardsCurvesCountToo() throws Exception {
        for (Curve curve : List.of(Curve.Ed25519, Curve.Ed448)) {
            var generator = KeyPairGenerator.getInstance(curve.getName());
            KeyPair pair = generator.generateKeyPair();
            byte[] encoded = pair.getPublic().getEncoded();
            provider.publish(
                    new OctetKeyPair.Builder(curve, Base64URL.encode(Arrays.copyOfRange(encoded, 12, encoded.length)))
                            .build());
            tokens = validator(Map.of());
            var header = new JWSHeader.Builder(JWSAlgorithm.EdDSA);

            assertAccepted(signed(header, pair));
            assertAccepted(signed(new JWSHeader.Builder(JWSAlgorithm.parse(curve.getName())), pair));
            assertRefused(signed(header, generator.generateKeyPair()), "not valid");
            assertRefused(signed(header, pair).replaceFirst("[^.]+$", "AAAA"), "not valid");
            assertRefused(signed(header.criticalParams(Set.of("x")).customParam("x", 1), pair), "not valid");
        }
    }

    private String signed(JWSHeader.Builder header, KeyPair pair) throws GeneralSecurityException {
        byte[] input = new SignedJWT(header.build(), claims().build()).getSigningInput();
        var signer = Signature.getInstance("EdDSA");
        signer.initSign(pair.getPrivate());
        signer.update(input);
        return new String(input, StandardCharsets.US_ASCII) + "." + Base64URL.encode(signer.sign());
    }

    @Test
    void aNewKeyIsFetchedButUnknownOnesCauseOneReadInTenSeconds() {
        JWK second = newKey("second");
        assertAccepted(sign(provider.first, claims()));
        provider.publish(provider.first, second);

        assertRefused(sign(second, claims()), "not valid");
        nowMs += ProviderKeys.MIN_INTERVAL_MS;
        assertAccepted(sign(second, claims()));
        assertRefused(sign(newKey("third"), claims()), "not valid");
        assertThat(provider.reads).hasValue(2);
    }

    @Test
    void aWithdrawnKeyEndsWithTheRefreshInterval() {
        assertAccepted(sign(provider.first, claims()));
        provider.publish(newKey("second"));

        nowMs += HOUR_MS - 1;
        assertAccepted(sign(provider.first, claims()));
        nowMs += 1;
        assertRefused(sign(provider.first, claims()), "not valid");
    }

    @Test
    void theLastKeysOutlastAnOutageForADay() {
        assertAccepted(sign(provider.first, claims()));
        provider.status = 503;

        nowMs += ProviderKeys.MAX_AGE_MS - 1;
        assertAccepted(sign(provider.first, claims()));
        nowMs += 1;
        assertThat(verdict(sign(provider.first, claims()))).isInstanceOf(Verdict.Busy.class);

        provider.status = 200;
        nowMs += ProviderKeys.MIN_INTERVAL_MS;
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> assertAccepted(sign(provider.first, claims())));
    }

    @Test
    void aRedirectOrAReplyThatIsTooLargeOrNoKeySetGivesNoKeys() {
        String keys = provider.body;
        for (String body : List.of(keys + " ".repeat(KeySource.MAX_BYTES), "<html>", "null", keys)) {
            provider.body = body;
            provider.status = body.equals(keys) ? 302 : 200;
            nowMs += ProviderKeys.MIN_INTERVAL_MS;
            assertThat(verdict(sign(provider.first, claims()))).isInstanceOf(Verdict.Busy.class);
        }
        assertThat(provider.reads).hasValue(4);
    }

    @Test
    void rsaKeysMayComeFromAFileAndTheNameFromAnotherClaim(@TempDir Path directory) throws Exception {
        JWK key = new RSAKeyGenerator(2048).algorithm(JWSAlgorithm.RS256).generate();
        Path file = Files.writeString(directory.resolve("the keys.json"), new JWKSet(key).toString());
        tokens = validator(Map.of(URL, file.toUri().toString(), "sasl.oauthbearer.sub.claim.name", "azp"));

        assertThat(verdict(sign(key, claims().claim("azp", "billing"))))
                .isInstanceOfSatisfying(
                        Verdict.Accepted.class,
                        accepted -> assertThat(accepted.identity().principal()).hasToString("User:billing"));
    }

    @Test
    void overHttpsTheProviderMustBeTrusted(@TempDir Path directory) throws Exception {
        var authority = new TestCertificates(directory, "authority");
        var server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(authority.clientContext(authority.issue("CN=provider"))));
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(provider.body.getBytes(StandardCharsets.UTF_8));
            exchange.close();
        });
        server.start();
        try {
            String url = "https://localhost:" + server.getAddress().getPort() + "/";
            tokens = validator(Map.of(URL, url));
            assertThat(verdict(sign(provider.first, claims()))).isInstanceOf(Verdict.Busy.class);

            String trusted = authority.authorityFile().toString();
            tokens = validator(Map.of(URL, url, "sasl.oauthbearer.jwks.truststore.location", trusted));
            assertAccepted(sign(provider.first, claims()));
        } finally {
            server.stop(0);
        }
    }

    @Test
    void settingsThatAreUnsafeOrIncompleteAreRefused() {
        Map.of(
                        Map.of(URL, ""), "needs " + URL,
                        Map.of("sasl.oauthbearer.expected.issuer", ""), "needs sasl.oauthbearer.expected.issuer",
                        Map.of("sasl.oauthbearer.expected.audience", ""), "needs sasl.oauthbearer.expected.audience",
                        Map.of(URL, "http://provider.invalid/keys"), "loopback only",
                        Map.of(URL, "keys.json"), "file:/PATH",
                        Map.of(URL, "https://me:hunter2@localhost/keys"), "leave that out")
                .forEach((changes, remedy) -> assertThatThrownBy(() -> validator(changes))
                        .hasMessageContaining(remedy)
                        .hasMessageNotContaining("hunter2"));
    }

    private BearerTokens validator(Map<String, String> changes) {
        var settings = new HashMap<>(provider.nodeSettings());
        settings.putAll(changes);
        return new BearerTokens(
                Provider.of(Settings.ofNode(settings)),
                () -> Logins.NONE,
                () -> Instant.ofEpochMilli(nowMs),
                Runnable::run);
    }

    private JWTClaimsSet.Builder claims() {
        return TestProvider.claims("ada", nowMs + HOUR_MS);
    }

    private Verdict verdict(String token) {
        return tokens.validate(token).join();
    }

    private void assertAccepted(String token) {
        assertThat(verdict(token)).isInstanceOf(Verdict.Accepted.class);
    }

    private void assertRefused(String token, String reason) {
        assertThat(verdict(token))
                .isInstanceOfSatisfying(
                        Verdict.Refused.class,
                        refused -> assertThat(refused.reason()).contains(reason));
    }
}
