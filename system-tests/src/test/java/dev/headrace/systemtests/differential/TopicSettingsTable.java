package dev.headrace.systemtests.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.TopicSettings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.InvalidConfigurationException;

/** Holds the manual's table of Kafka's topic settings against what the two brokers describe and accept. */
final class TopicSettingsTable {
    private static final String TOPIC = "settings-table";

    /** Among these and a number's neighbours, every setting has a valid value that is not its default. */
    private static final List<String> OTHER_VALUES =
            List.of("true", "false", "1", "0.25", "compact", "gzip", "LogAppendTime", "*");

    private TopicSettingsTable() {}

    static void check(CompatibilityPage page, Side kafkaSide, Side headraceSide) throws Exception {
        List<List<String>> rows = page.rows("Topic settings");
        try (Admin kafka = adminOf(kafkaSide);
                Admin headrace = adminOf(headraceSide)) {
            Map<String, ConfigEntry> ofKafka = defaults(kafka);
            Map<String, ConfigEntry> ofHeadrace = defaults(headrace);
            assertThat(rows.stream().map(TopicSettingsTable::nameIn))
                    .as("the settings in the table")
                    .containsExactlyElementsOf(
                            ofKafka.keySet().stream().sorted().toList());
            assertThat(ofHeadrace).containsKeys(ofKafka.keySet().toArray(String[]::new));
            for (List<String> row : rows) {
                ConfigEntry ours = ofHeadrace.get(nameIn(row));
                boolean sameDefault =
                        Objects.equals(ours.value(), ofKafka.get(ours.name()).value());
                assertThat(row.get(1) + ": " + row.get(2))
                        .as(ours.name())
                        .matches(expected(ours.name(), acceptsAnother(headrace, ours), sameDefault));
            }
        }
    }

    /** A pattern for the status and the note. */
    private static String expected(String name, boolean acceptsAnother, boolean sameDefault) {
        if (!acceptsAnother) {
            return "absent: Only the default is accepted\\. .+";
        }
        if (TopicSettings.CATALOGUE.require(name).effect() == Setting.Effect.NONE) {
            return "absent: Accepted without effect\\. .+";
        }
        return sameDefault ? "served: |different: .+" : "different: .*default.*";
    }

    private static String nameIn(List<String> row) {
        return row.get(0).replace("`", "");
    }

    private static Admin adminOf(Side side) {
        return Admin.create(
                Map.<String, Object>of("bootstrap.servers", side.broker().bootstrap()));
    }

    private static Map<String, ConfigEntry> defaults(Admin admin) throws Exception {
        return validate(admin, Map.of()).config(TOPIC).get().entries().stream()
                .collect(Collectors.toMap(ConfigEntry::name, Function.identity()));
    }

    private static boolean acceptsAnother(Admin admin, ConfigEntry setting) throws Exception {
        String value = setting.value();
        Stream<String> neighbours = value.matches("-?\\d{1,18}")
                ? Stream.of(-1, 1).map(step -> Long.toString(Long.parseLong(value) + step))
                : Stream.empty();
        for (String other : Stream.concat(neighbours, OTHER_VALUES.stream()).toList()) {
            if (!other.equals(value) && accepts(admin, setting.name(), other)) {
                return true;
            }
        }
        return false;
    }

    private static boolean accepts(Admin admin, String name, String value) throws Exception {
        try {
            validate(admin, Map.of(name, value)).all().get();
            return true;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof InvalidConfigurationException) {
                return false;
            }
            throw e;
        }
    }

    private static CreateTopicsResult validate(Admin admin, Map<String, String> settings) {
        var topic = new NewTopic(TOPIC, 1, (short) 1).configs(settings);
        return admin.createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(true));
    }
}
