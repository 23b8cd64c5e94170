package dev.headrace.server.token;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.command.RotateTokenKey;
import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.TokenKey;
import dev.headrace.cluster.login.User;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.server.login.TokenValidator;
import dev.headrace.server.login.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;

/** A token of the cluster's and one of a provider's, and what checks them on a clock that stands still. */
public record SampleTokens(Logins logins, TokenValidator validator, String issued, String provided) {
    public static final String USER = Logins.ADMIN;
    public static final String PASSWORD = "open-sesame";
    public static final String ROBOT = "robot";

    /** The one user's password is hashed just once, so that a login is quick. */
    public static SampleTokens create() throws IOException {
        long nowMs = FakeScheduler.START_WALL_CLOCK_MS;
        var random = new Random(1);
        var user = new User(
                USER,
                new Uuid(1, 2),
                Stream.of(ScramMechanism.values())
                        .map(mechanism -> Credential.ofPassword(mechanism, 1, Credential.newSalt(random), PASSWORD))
                        .toList());
        var key = new TokenKey(1, Secret.randomKey(random), nowMs);
        ClusterImage image = ClusterImage.unpopulated("id", "name", 1)
                .withLogins(
                        Logins.NONE.keyedBy(Secret.randomKey(random)).with(user).asRequired());
        Logins logins = new RotateTokenKey(key, true).applyTo(image).image().logins();

        JWK signing = TestProvider.newKey("first");
        String provided = TestProvider.sign(signing, TestProvider.claims(ROBOT, nowMs + 60_000));
        Path keys = Files.writeString(Files.createTempFile("jwks", ".json"), new JWKSet(signing).toString());
        try {
            var provider = new Provider(
                    new KeySource(keys.toUri(), null),
                    ProviderKeys.MAX_AGE_MS,
                    TestProvider.ISSUER,
                    Set.of(TestProvider.AUDIENCE),
                    "sub",
                    0);
            var validator = new BearerTokens(
                    provider, () -> logins, InstantSource.fixed(Instant.ofEpochMilli(nowMs)), Runnable::run);
            // This reads the keys, for good.
            assertThat(validator.validate(provided).join()).isInstanceOf(Verdict.Accepted.class);
            return new SampleTokens(logins, validator, IssuedTokens.sign(user, key, nowMs, nowMs + 60_000), provided);
        } finally {
            Files.delete(keys);
        }
    }
}
