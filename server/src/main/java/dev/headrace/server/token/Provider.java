package dev.headrace.server.token;

import static dev.headrace.cluster.settings.Setting.ofInt;
import static dev.headrace.cluster.settings.Setting.ofList;
import static dev.headrace.cluster.settings.Setting.ofLong;
import static dev.headrace.cluster.settings.Setting.ofString;

import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.Refusal;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The identity provider whose tokens a node accepts, and the settings that describe it. */
public record Provider(
        KeySource keys, long refreshMs, String issuer, Set<String> audiences, String subjectClaim, long clockSkewMs) {

    private static final Setting<String> URL = ofString(
            "sasl.oauthbearer.jwks.endpoint.url",
            "",
            "Where an identity provider publishes its keys: an https: or file: URL, or http: on loopback. Its tokens"
                    + " then count as logins, for OAUTHBEARER and for HTTP.");

    private static final Setting<String> TRUST = ofString(
            "sasl.oauthbearer.jwks.truststore.location",
            "",
            "A PEM file with the authorities to trust for that URL; if empty, those that Java trusts.");

    private static final Setting<Long> REFRESH_MS = ofLong(
            "sasl.oauthbearer.jwks.endpoint.refresh.ms",
            3_600_000,
            ProviderKeys.MIN_INTERVAL_MS,
            ProviderKeys.MAX_AGE_MS,
            "Older keys are read again before they are used. A token of an unknown key has them read sooner.");

    private static final Setting<String> ISSUER = ofString(
            "sasl.oauthbearer.expected.issuer", "", "What a token's iss claim must be. Required with the URL.");

    private static final Setting<List<String>> AUDIENCE = ofList(
            "sasl.oauthbearer.expected.audience",
            List.of(),
            List.of(),
            "A token's aud claim must have one of these. Required with the URL.");

    private static final Setting<String> SUBJECT_CLAIM =
            ofString("sasl.oauthbearer.sub.claim.name", "sub", "The claim that has the user's name.");

    private static final Setting<Integer> CLOCK_SKEW_SECONDS = ofInt(
            "sasl.oauthbearer.clock.skew.seconds",
            30,
            0,
            3_600,
            "How far the provider's clock may be from this node's.");

    public static final List<Setting<?>> SETTINGS =
            List.of(URL, TRUST, REFRESH_MS, ISSUER, AUDIENCE, SUBJECT_CLAIM, CLOCK_SKEW_SECONDS);

    /** Throws what {@link #of} would. */
    public static void check(Settings settings) {
        of(settings);
    }

    /** Null if the settings name none. Throws a {@link Refusal} if they describe only part of one. */
    public static @Nullable Provider of(Settings settings) {
        if (settings.get(URL).isEmpty()) {
            for (Setting<?> setting : SETTINGS) {
                if (!settings.get(setting).equals(setting.defaultValue())) {
                    throw needs(setting, URL);
                }
            }
            return null;
        }
        // Without these, a token that the provider gave to any other service would open this one.
        for (Setting<?> setting : List.of(ISSUER, AUDIENCE)) {
            if (settings.get(setting).equals(setting.defaultValue())) {
                throw needs(URL, setting);
            }
        }
        return new Provider(
                KeySource.at(URL.name(), settings.get(URL), settings.get(TRUST)),
                settings.get(REFRESH_MS),
                settings.get(ISSUER),
                Set.copyOf(settings.get(AUDIENCE)),
                settings.get(SUBJECT_CLAIM),
                settings.get(CLOCK_SKEW_SECONDS) * 1000L);
    }

    private static Refusal needs(Setting<?> given, Setting<?> missing) {
        return new Refusal(Errors.INVALID_CONFIG, given + " needs " + missing + "; set that too");
    }
}
