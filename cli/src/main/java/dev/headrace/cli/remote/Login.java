package dev.headrace.cli.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.protocol.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** What a command logs in with. */
sealed interface Login {
    /** The value of HTTP's Authorization header. */
    String authorization();

    /** The SASL settings, in the order in which to try them. */
    List<Map<String, Object>> kafkaSettings(boolean encrypted);

    /** What to say when it is refused. */
    String remedy();

    record Password(String name, String password) implements Login {
        @Override
        public String authorization() {
            return "Basic " + Base64.getEncoder().encodeToString((name + ":" + password).getBytes(UTF_8));
        }

        /** PLAIN fits whichever credential the user has, but only SCRAM keeps the password off a plain connection. */
        @Override
        public List<Map<String, Object>> kafkaSettings(boolean encrypted) {
            return encrypted
                    ? List.of(using("PLAIN", PlainLoginModule.class))
                    : List.of(
                            using("SCRAM-SHA-512", ScramLoginModule.class),
                            using("SCRAM-SHA-256", ScramLoginModule.class));
        }

        private Map<String, Object> using(String mechanism, Class<?> module) {
            return Map.of(
                    SaslConfigs.SASL_MECHANISM,
                    mechanism,
                    SaslConfigs.SASL_JAAS_CONFIG,
                    module.getName() + " required username=" + quoted(name) + " password=" + quoted(password) + ";");
        }

        private static String quoted(String text) {
            return '"'
                    + text.replaceAll("[\\\\\"]", "\\\\$0").replace("\n", "\\n").replace("\r", "\\r")
                    + '"';
        }

        @Override
        public String remedy() {
            boolean padded = !password.equals(password.strip()) || password.startsWith("\uFEFF");
            return "Check the name " + Text.quote(name) + " and its password."
                    + (padded
                            ? " The one given begins or ends with a space, a line end or a byte order mark,"
                                    + " which counts as part of it."
                            : "");
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** A token in a file is read each time, so that another program can renew it while a command runs. */
    record Token(String origin, Supplier<String> text) implements Login {
        private static final int MAX_BYTES = 16 * 1024;

        static Token of(String origin, String text) {
            String token = checked(origin, text);
            return new Token(origin, () -> token);
        }

        static Token inFile(Path file) {
            String origin = "the file " + Text.quote(file.toString());
            Token first = of(origin, read(origin, file));
            // A pipe, such as the shell's <(...), can be read only once.
            return Files.isRegularFile(file) ? new Token(origin, () -> checked(origin, read(origin, file))) : first;
        }

        private static String read(String origin, Path file) {
            try (InputStream in = Files.newInputStream(file)) {
                return new String(in.readNBytes(MAX_BYTES + 1), ISO_8859_1);
            } catch (IOException e) {
                throw Failure.of("Cannot read a token from " + origin + ". Check that it exists and may be read.", e);
            }
        }

        private static String checked(String origin, String text) {
            if (text.length() > MAX_BYTES || !text.strip().matches("[A-Za-z0-9._~+/-]+=*")) {
                throw Failure.of("There is no token in " + origin + ". It must hold only that, in up to " + MAX_BYTES
                        + " bytes.");
            }
            return text.strip();
        }

        @Override
        public String authorization() {
            return "Bearer " + text.get();
        }

        @Override
        public List<Map<String, Object>> kafkaSettings(boolean encrypted) {
            return List.of(Map.of(
                    SaslConfigs.SASL_MECHANISM,
                    OAuthBearerLoginModule.OAUTHBEARER_MECHANISM,
                    // Kafka shares one login among all the clients in a process that have the same text here.
                    SaslConfigs.SASL_JAAS_CONFIG,
                    OAuthBearerLoginModule.class.getName() + " required id=\"" + UUID.randomUUID() + "\";",
                    SaslConfigs.SASL_LOGIN_CALLBACK_HANDLER_CLASS,
                    KafkaToken.class,
                    KafkaToken.SOURCE,
                    this));
        }

        @Override
        public String remedy() {
            return "Check the token in " + origin + ".";
        }
    }
}
