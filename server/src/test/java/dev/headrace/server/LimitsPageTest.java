package dev.headrace.server;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Setting;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Holds the table of docs/limits.md to the settings' defaults and to the constants in the code. */
class LimitsPageTest {
    private static final Map<String, Long> UNITS = Map.ofEntries(
            entry("KiB", 1L << 10),
            entry("MiB", 1L << 20),
            entry("GiB", 1L << 30),
            entry("s", 1_000L),
            entry("seconds", 1_000L),
            entry("minutes", 60_000L),
            entry("hour", 3_600_000L),
            entry("day", 86_400_000L),
            entry("days", 86_400_000L));
    private static final Pattern QUANTITY =
            Pattern.compile("(\\d+(?:,\\d{3})*)(?: (" + String.join("|", UNITS.keySet()) + ")\\b)?|unlimited");
    private static final Pattern SETTING = Pattern.compile("`([a-z]+(?:\\.[a-z]+)+)`([^`]*)");

    private record Row(String what, String limit) {}

    private static List<Row> rows;

    @BeforeAll
    static void readTable() throws IOException {
        rows = Files.readAllLines(Path.of("../docs/limits.md")).stream()
                .filter(line -> line.startsWith("| "))
                .map(line -> line.split("\\|", -1))
                .map(cells -> new Row(cells[1].strip(), cells[2].strip()))
                .toList();
    }

    @Test
    void everySettingThatIsNamedIsFollowedByItsDefault() {
        Map<String, String> defaults = Stream.of(NodeSettings.CATALOGUE, ClusterSettings.CATALOGUE)
                .flatMap(catalogue -> catalogue.all().stream())
                .collect(Collectors.toMap(Setting::name, setting -> String.valueOf(setting.defaultText())));
        List<MatchResult> named = rows.stream()
                .flatMap(row -> SETTING.matcher(row.limit()).results())
                .toList();

        assertThat(named).isNotEmpty().allSatisfy(setting -> {
            assertThat(defaults).containsKey(setting.group(1));
            assertThat(quantities(setting.group(2)))
                    .as(setting.group(1))
                    .startsWith(Long.valueOf(defaults.get(setting.group(1))));
        });
        assertThat(named.stream().map(setting -> setting.group(1)))
                .as("each of a node's settings that is a maximum, but for the lifetime of a login")
                .containsAll(NodeSettings.CATALOGUE.all().stream()
                        .map(Setting::name)
                        .filter(name -> name.contains("max") && !name.equals("connections.max.reauth.ms"))
                        .toList());
    }

    @ParameterizedTest(name = "{0}")
    @CsvFileSource(resources = "fixed-limits.txt", delimiter = '|')
    void aFixedLimitIsThatOfTheCode(String what, String owner, String constants) throws ReflectiveOperationException {
        List<Row> found = rows.stream().filter(row -> row.what().equals(what)).toList();
        assertThat(found).as("rows named so").hasSize(1);

        for (String constant : constants.split(" ", -1)) {
            Field field = Class.forName("dev.headrace." + owner).getDeclaredField(constant);
            field.setAccessible(true);
            assertThat(quantities(found.get(0).limit())).as(constant).contains(field.getLong(null));
        }
    }

    private static List<Long> quantities(String text) {
        return QUANTITY.matcher(text).results().map(LimitsPageTest::valueOf).toList();
    }

    private static long valueOf(MatchResult quantity) {
        if (quantity.group(1) == null) {
            return Integer.MAX_VALUE;
        }
        long unit = quantity.group(2) == null ? 1 : UNITS.get(quantity.group(2));
        return Long.parseLong(quantity.group(1).replace(",", "")) * unit;
    }
}
