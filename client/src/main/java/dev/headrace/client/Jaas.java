package dev.headrace.client;

import java.io.IOException;
import java.io.StreamTokenizer;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag;
import javax.security.auth.login.Configuration;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** Finds the login module's options where a Kafka client does. Kafka's own parser is no part of its public API. */
final class Jaas {
    private Jaas() {}

    /** @param text the value of {@code sasl.jaas.config}; without one, the JVM's section {@code KafkaClient} counts */
    static AppConfigurationEntry entry(@Nullable Password text) {
        if (text == null) {
            AppConfigurationEntry[] entries = Configuration.getConfiguration().getAppConfigurationEntry("KafkaClient");
            if (entries == null || entries.length == 0) {
                throw malformed();
            }
            return entries[0];
        }
        List<String> words = words(text.value());
        if (words.size() < 2 || words.size() % 2 != 0) {
            throw malformed();
        }
        Map<String, String> options = new HashMap<>();
        for (int i = 2; i < words.size(); i += 2) {
            options.put(words.get(i), words.get(i + 1));
        }
        return new AppConfigurationEntry(words.get(0), LoginModuleControlFlag.REQUIRED, options);
    }

    /** The module, its flag, and then each option's name and value. */
    private static List<String> words(String text) {
        var tokens = new StreamTokenizer(new StringReader(text));
        tokens.slashSlashComments(true);
        tokens.slashStarComments(true);
        "_-$".chars().forEach(letter -> tokens.wordChars(letter, letter));
        List<String> words = new ArrayList<>();
        try {
            while (tokens.nextToken() != ';') {
                if (tokens.sval != null) {
                    words.add(tokens.sval);
                } else if (tokens.ttype != '=') {
                    throw malformed();
                }
            }
        } catch (IOException e) {
            throw new IllegalStateException("A string could not be read", e);
        }
        return words;
    }

    private static ConfigException malformed() {
        return new ConfigException("Write sasl.jaas.config as: MODULE required NAME=\"VALUE\" ...;");
    }
}
