package dev.headrace.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.GroupConfigs;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.TopicSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the tables of docs/settings.md to the catalogues. */
class SettingsPageTest {
    private static final Path PAGE = Path.of("../docs/settings.md");
    private static final Path EXPECTED = Path.of("target/settings.md");

    @Test
    void thePageListsEverySettingAsItIs() throws IOException {
        String page = Files.readString(PAGE).replace("\r\n", "\n");
        String expected = withTable(page, "Topic settings", topicSettings());
        expected = withTable(expected, "Topic settings with no meaning here", meaningless());
        expected = withTable(expected, "Group settings", plain(GroupConfigs.CATALOGUE.all().stream()));
        expected = withTable(expected, "Cluster settings", plain(clusterSettings()));
        expected = withTable(expected, "Node settings", plain(NodeSettings.CATALOGUE.all().stream()));
        Files.writeString(EXPECTED, expected);

        assertThat(page.lines())
                .as("docs/settings.md; to update it, copy server/%s over it", EXPECTED)
                .containsExactlyElementsOf(expected.lines().toList());
    }

    @Test
    void noNameIsBothANodesAndTheClusters() {
        assertThat(names(NodeSettings.CATALOGUE)).doesNotContainAnyElementsOf(names(ClusterSettings.CATALOGUE));
    }

    private static List<String> names(Catalogue catalogue) {
        return catalogue.all().stream().map(Setting::name).toList();
    }

    /** Replaces the first table under a heading. */
    private static String withTable(String page, String heading, String table) {
        Matcher found = Pattern.compile("(?m)^(\\|.*\\n)+").matcher(page);
        assertThat(found.find(page.indexOf("## " + heading + "\n")))
                .as("a table under %s", heading)
                .isTrue();
        return page.substring(0, found.start()) + table + page.substring(found.end());
    }

    private static String topicSettings() {
        return table(
                List.of("Setting", "Cluster-wide default", "Default", "Values", "Meaning"),
                TopicSettings.CATALOGUE.all().stream().filter(setting -> setting.effect() != Setting.Effect.NONE),
                setting -> List.of(
                        code(setting),
                        code(TopicSettings.clusterDefaultOf(setting)),
                        code(setting.defaultText()),
                        setting.allowed(),
                        setting.doc()));
    }

    private static String meaningless() {
        return table(
                List.of("Setting", "Why"),
                TopicSettings.CATALOGUE.all().stream().filter(setting -> setting.effect() == Setting.Effect.NONE),
                setting -> List.of(code(setting), setting.doc()));
    }

    /** Those that the table of topic settings does not already show. */
    private static Stream<Setting<?>> clusterSettings() {
        List<String> shown = TopicSettings.CATALOGUE.all().stream()
                .map(TopicSettings::clusterDefaultOf)
                .filter(Objects::nonNull)
                .map(Setting::name)
                .toList();
        return ClusterSettings.CATALOGUE.all().stream().filter(setting -> !shown.contains(setting.name()));
    }

    private static String plain(Stream<Setting<?>> settings) {
        return table(
                List.of("Setting", "Default", "Values", "Meaning"),
                settings,
                setting -> List.of(
                        code(setting),
                        code(setting.defaultText()),
                        setting.allowed(),
                        setting.doc()
                                + (setting.effect() == Setting.Effect.FIXED_AT_FORMING
                                        ? " Fixed when the cluster is formed."
                                        : "")));
    }

    private static String table(
            List<String> header, Stream<Setting<?>> settings, Function<Setting<?>, List<String>> cells) {
        return row(header) + "|---".repeat(header.size()) + "|\n"
                + settings.map(cells).map(SettingsPageTest::row).collect(joining());
    }

    private static String row(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    private static String code(Object text) {
        return (text == null || text.toString().isEmpty()) ? "" : "`" + text + "`";
    }
}
