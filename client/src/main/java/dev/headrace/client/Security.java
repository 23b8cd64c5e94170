package dev.headrace.client;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executor;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.jspecify.annotations.Nullable;

/** Reads Kafka's settings for TLS and SASL, so that the HTTP calls are secured as the Kafka consumer is. */
final class Security {
    private static final String PROTOCOL = "security.protocol";
    private static final String OAUTHBEARER = "OAUTHBEARER";
    private static final List<String> MECHANISMS = List.of("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", OAUTHBEARER);

    private final AbstractConfig config;
    private final boolean encrypted;
    private final boolean logsIn;

    private Security(AbstractConfig config, SecurityProtocol protocol) {
        this.config = config;
        this.encrypted = protocol == SecurityProtocol.SSL || protocol == SecurityProtocol.SASL_SSL;
        this.logsIn = protocol == SecurityProtocol.SASL_PLAINTEXT || protocol == SecurityProtocol.SASL_SSL;
    }

    static Security of(Map<String, Object> settings) {
        ConfigDef known = new ConfigDef()
                .define(
                        PROTOCOL,
                        ConfigDef.Type.STRING,
                        "PLAINTEXT",
                        ConfigDef.CaseInsensitiveValidString.in(
                                SecurityProtocol.names().toArray(String[]::new)),
                        ConfigDef.Importance.HIGH,
                        "")
                .withClientSslSupport()
                .withClientSaslSupport();
        var config = new AbstractConfig(known, settings, false);
        var security = new Security(
                config, SecurityProtocol.valueOf(config.getString(PROTOCOL).toUpperCase(Locale.ROOT)));
        if (security.encrypted) {
            Tls.refuseWhatCannotBeHonoured(config);
        }
        if (security.logsIn && !MECHANISMS.contains(security.mechanism())) {
            throw new ConfigException(
                    SaslConfigs.SASL_MECHANISM, security.mechanism(), "Use one of " + MECHANISMS + ".");
        }
        return security;
    }

    String scheme() {
        return encrypted ? "https" : "http";
    }

    @Nullable
    Tls loadTls() {
        return encrypted ? Tls.load(config) : null;
    }

    /** The caller closes it. */
    Login newLogin(Clock clock, Executor background) {
        if (!logsIn) {
            return Login.NONE;
        }
        AppConfigurationEntry entry = Jaas.entry(config.getPassword(SaslConfigs.SASL_JAAS_CONFIG));
        var token = new Token(clock, background);
        if (mechanism().equals(OAUTHBEARER)) {
            return new ProviderLogin(newHandler(entry), token);
        }
        if (entry.getOptions().get("username") instanceof String name
                && entry.getOptions().get("password") instanceof String password
                && !name.contains(":")) {
            return new PasswordLogin(name, password, token);
        }
        throw new ConfigException(SaslConfigs.SASL_JAAS_CONFIG
                + " needs a username, with no colon, and a password, since claims are made over HTTP with them.");
    }

    private String mechanism() {
        return config.getString(SaslConfigs.SASL_MECHANISM);
    }

    private AuthenticateCallbackHandler newHandler(AppConfigurationEntry entry) {
        String name = SaslConfigs.SASL_LOGIN_CALLBACK_HANDLER_CLASS;
        AuthenticateCallbackHandler handler = config.getConfiguredInstance(name, AuthenticateCallbackHandler.class);
        if (handler == null) {
            throw new ConfigException(OAUTHBEARER + " needs " + name + ", which gets the tokens. Set it.");
        }
        Map<String, Object> all = new HashMap<>(config.originals());
        all.putAll(config.values());
        handler.configure(all, OAUTHBEARER, List.of(entry));
        return handler;
    }
}
