package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.ProduceScenarios.produce;
import static dev.headrace.systemtests.differential.TestBatch.batch;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.apache.kafka.common.protocol.ApiKeys.PRODUCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.headrace.systemtests.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;

/** Plays every scenario against both brokers once, then judges the results. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("heavy")
class DifferentialTest {
    private static final List<Class<?>> FAMILIES = List.of(
            MembershipScenarios.class,
            StaticMemberScenarios.class,
            ServerAssignedScenarios.class,
            GroupKindScenarios.class,
            GroupAdminScenarios.class,
            OffsetScenarios.class,
            VersionScenarios.class,
            DiscoveryScenarios.class,
            ProduceScenarios.class,
            BadBatchScenarios.class,
            IdempotenceScenarios.class,
            TransactionScenarios.class,
            TransactionalRecordScenarios.class,
            FetchScenarios.class,
            FetchSessionScenarios.class,
            ListOffsetsScenarios.class,
            DeleteRecordsScenarios.class,
            TopicScenarios.class,
            ElectionScenarios.class,
            QuotaScenarios.class,
            BrokerScenarios.class,
            LoginScenarios.class,
            ReassignmentScenarios.class,
            AclScenarios.class,
            ConfigScenarios.class);

    /** Plays only the scenarios whose names begin with this, such as {@code Fetch.limits}. */
    private static final String ONLY = System.getProperty("differential.only", "");

    private static final Path REPORTS = Checkout.root().resolve("system-tests/target/differential");

    private final BrokerPair brokers = new BrokerPair();
    private List<Comparison.Result> results;
    private List<Difference> differences;

    @BeforeAll
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void playEveryScenario() throws IOException {
        brokers.start();
        results = brokers.play(FAMILIES.stream()
                .flatMap(Comparison::declaredIn)
                .filter(comparison -> comparison.scenario().startsWith(ONLY))
                .toList());
        differences =
                results.stream().flatMap(run -> run.differences().stream()).toList();
        Files.write(Files.createDirectories(REPORTS).resolve("unintended.txt"), Report.of(unintended(differences)));
    }

    @AfterAll
    void stopBrokers() {
        brokers.close();
    }

    private static List<Difference> unintended(List<Difference> differences) {
        return differences.stream()
                .filter(difference ->
                        IntendedDifferences.ALL.stream().noneMatch(intended -> intended.covers(difference)))
                .toList();
    }

    private static void needsTheWholeSuite() {
        assumeTrue(ONLY.isEmpty() && !BrokerPair.KAFKA_TWICE, "judges a run of every scenario against Headrace");
    }

    @TestFactory
    Stream<DynamicTest> headraceRepliesAsKafkaDoes() {
        assertThat(results).as("scenarios named %s*", ONLY).isNotEmpty();
        return results.stream()
                .collect(groupingBy(run -> run.comparison().scenario(), TreeMap::new, toList()))
                .entrySet()
                .stream()
                .map(scenario -> dynamicTest(scenario.getKey(), () -> judge(scenario.getKey(), scenario.getValue())));
    }

    private static void judge(String scenario, List<Comparison.Result> runs) throws IOException {
        Report.save(REPORTS, scenario, runs);
        List<Throwable> failures =
                runs.stream().flatMap(run -> run.failures().stream()).toList();
        var problems = new ArrayList<String>();
        failures.forEach(failure -> problems.add(failure.getMessage()));
        problems.addAll(Report.of(unintended(
                runs.stream().flatMap(run -> run.differences().stream()).toList())));
        if (!problems.isEmpty()) {
            throw new AssertionError(
                    scenario + " (whole replies are in " + REPORTS + ")\n" + Report.abridged(problems),
                    failures.isEmpty() ? null : failures.get(0));
        }
    }

    @Test
    void everyAdvertisedVersionWasCompared() {
        needsTheWholeSuite();
        Set<String> compared = results.stream()
                .flatMap(run -> run.headrace().steps().values().stream())
                .map(step -> step.api().name + " v" + step.version())
                .collect(toSet());

        assertThat(brokers.headrace().advertised().entrySet().stream()
                        .flatMap(api -> IntStream.rangeClosed(
                                        api.getValue().oldest(), api.getValue().newest())
                                .mapToObj(version -> api.getKey().name + " v" + version)))
                .isNotEmpty()
                .filteredOn(advertised -> !compared.contains(advertised))
                .as("advertised, but in no scenario")
                .isEmpty();
    }

    @Test
    void everyApiHasKafkasVersions() {
        assertThat(brokers.kafka().advertised())
                .containsAllEntriesOf(brokers.headrace().advertised());
    }

    @Test
    void everyIntendedDifferenceStillOccurs() {
        needsTheWholeSuite();
        assertThat(IntendedDifferences.ALL.stream().flatMap(intended -> intended.excuses().stream()))
                .filteredOn(excuse -> differences.stream().noneMatch(excuse::covers))
                .as("excuses for differences that did not occur")
                .isEmpty();
    }

    @Test
    void theManualSaysWhatIsServedAndWhatDiffers() throws IOException {
        needsTheWholeSuite();
        var page = new CompatibilityPage(Files.readString(Checkout.root().resolve("docs/compatibility.md")));
        var served = brokers.headrace().advertised();
        Set<ApiKeys> different = IntendedDifferences.ALL.stream()
                .flatMap(intended -> intended.excuses().stream())
                .map(IntendedDifference.Excuse::api)
                .collect(toSet());

        assertThat(page.rows("Served APIs"))
                .containsExactlyInAnyOrderElementsOf(served.entrySet().stream()
                        .map(api -> List.of(
                                api.getKey().name,
                                api.getValue().toString(),
                                different.contains(api.getKey()) ? "different" : "served"))
                        .toList());
        assertThat(page.rows("Absent APIs").stream()
                        .flatMap(row -> Stream.of(row.get(1).split(", ", -1))))
                .containsExactlyInAnyOrderElementsOf(Stream.of(ApiKeys.values())
                        .filter(api -> api.hasValidVersion() && !served.containsKey(api))
                        .map(api -> api.name)
                        .toList());
        assertThat(page.rows("Intended differences"))
                .containsExactlyElementsOf(IntendedDifferences.ALL.stream()
                        .map(intended -> List.of(intended.what(), intended.why()))
                        .toList());
    }

    @Test
    void theManualSaysWhatBecomesOfEachOfKafkasTopicSettings() throws Exception {
        assumeTrue(!BrokerPair.KAFKA_TWICE, "judges Headrace");
        var page = new CompatibilityPage(Files.readString(Checkout.root().resolve("docs/compatibility.md")));
        TopicSettingsTable.check(page, brokers.kafka(), brokers.headrace());
    }

    @Test
    void aDifferenceIsNoticed() {
        var values = new ArrayList<>(List.of("for Kafka", "for Headrace"));
        var partitions = new ArrayList<>(List.of(1, 2));
        var rigged = new Comparison("Rigged.inputs", List.of(PRODUCE), PRODUCE.latestVersion(false), false, s -> {
            Topic topic = s.createTopic("t", partitions.remove(0));
            s.compare("same", produce(topic, batch(values.remove(0))));
            s.compare("value", FetchScenarios.fetch(topic, 0));
            s.compare("error", produce(topic, 1, batch("a")));
        });

        Comparison.Result result = rigged.play(brokers.kafka(), brokers.headrace());

        assertThat(result.failures()).isEmpty();
        assertThat(unintended(result.differences()))
                .extracting(Difference::step, Difference::kafka, Difference::headrace)
                .contains(
                        tuple("Rigged.inputs: value", "for Kafka", "for Headrace"),
                        tuple("Rigged.inputs: error", "UNKNOWN_TOPIC_OR_PARTITION", "NONE"))
                .noneMatch(difference -> difference.toList().contains("Rigged.inputs: same"));
    }
}
