package dev.headrace.systemtests.structure;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.conditions.ArchConditions.be;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.File;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The structure of the product, as docs/architecture.md describes it. */
class ImportRulesTest {
    private static final String RATIS_BINDING = "dev.headrace.cluster.raft..";

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location ->
                    !location.matches(Pattern.compile(".*(-tests\\.jar|/test-classes/|/dev/headrace/systemtests/).*")))
            .importPackages("dev.headrace");

    /** The code that a seeded simulation must be able to run. */
    private static final DescribedPredicate<JavaClass> LOGIC = resideInAnyPackage(
                    "dev.headrace.cluster..", "dev.headrace.replication..", "dev.headrace.coordinator..")
            .and(not(resideInAnyPackage(RATIS_BINDING, "dev.headrace.cluster.directory..")));

    @ParameterizedTest(name = "{0} may use: {1}")
    @CsvSource({
        "protocol,    protocol",
        "storage,     storage protocol",
        "cluster,     cluster protocol",
        "replication, replication storage cluster protocol",
        "coordinator, coordinator cluster protocol",
        "server,      server coordinator replication storage cluster protocol",
        "cli,         cli server coordinator replication storage cluster protocol",
        "client,      client",
    })
    void moduleUsesOnlyThoseBelowIt(String module, String allowed) {
        noClasses()
                .that()
                .resideInAPackage("dev.headrace." + module + "..")
                .should()
                .dependOnClassesThat(resideInAPackage("dev.headrace..").and(not(inModules(allowed))))
                .check(PRODUCT);
    }

    @Test
    void everyClassIsInAModuleThatTheseRulesKnow() {
        classes()
                .should(be(inModules("protocol storage cluster replication coordinator server cli client")))
                .check(PRODUCT);
    }

    /** Kafka's packages are named one by one, since those below them are internal. */
    @Test
    void theClientLibraryUsesOnlyKafkasPublicApiAndJacksonsCore() {
        classes()
                .that()
                .resideInAPackage("dev.headrace.client..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "dev.headrace.client..",
                        "java..",
                        "javax..",
                        "org.apache.kafka.clients.consumer",
                        "org.apache.kafka.common",
                        "org.apache.kafka.common.config",
                        "org.apache.kafka.common.config.types",
                        "org.apache.kafka.common.errors",
                        "org.apache.kafka.common.security.auth",
                        "org.apache.kafka.common.security.oauthbearer",
                        "org.apache.kafka.common.serialization",
                        "com.fasterxml.jackson.core",
                        "org.jspecify.annotations",
                        "org.slf4j")
                .check(PRODUCT);
    }

    @Test
    void onlyTheBindingKnowsRatis() {
        noClasses()
                .that()
                .resideOutsideOfPackage(RATIS_BINDING)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.ratis..")
                .check(PRODUCT);
    }

    @Test
    void nothingOfKafkasServerIsUsedOrShipped() {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAnyPackage("kafka..", "org.apache.kafka..")
                        .and(not(resideInAnyPackage("org.apache.kafka.common..", "org.apache.kafka.clients.."))))
                .check(PRODUCT);
        // This class path holds everything that the product's does.
        assertThat(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filteredOn(entry -> entry.contains("/org/apache/kafka/"))
                .singleElement()
                .asString()
                .contains("/kafka-clients/");
    }

    @Test
    void logicOwnsNoThread() {
        logicNeverUses("java.lang.Thread\\..*|java.util.Timer\\..*|java.util.concurrent.locks.LockSupport\\..*"
                + "|java.util.concurrent.(Executors|ForkJoinPool|.*ThreadPoolExecutor)\\..*|.*\\.parallel(Stream)?\\(\\)"
                + "|java.util.concurrent.CompletableFuture\\.(orTimeout|completeOnTimeout|delayedExecutor)\\(.*"
                // Without an executor of the caller's, these run on the JVM's common pool.
                + "|java.util.concurrent.Complet\\w+\\.\\w+Async\\((?!.*Executor).*");
    }

    @Test
    void logicOwnsNoSocketOrFile() {
        logicNeverUses("java.net.(\\w*Socket|InetAddress|URL|http)\\..*|java.nio.channels\\..*|java.nio.file.Files\\..*"
                + "|java.io.(File\\w*|RandomAccessFile)\\..*|io.netty.(channel|bootstrap)\\..*");
    }

    @Test
    void logicOwnsNoClock() {
        logicNeverUses("java.lang.System\\.(currentTimeMillis|nanoTime)\\(\\)|java.time.\\w+\\.(now|system\\w*)\\(.*"
                + "|java.util.Date.<init>\\(\\)|org.apache.kafka.common.utils.Time.SYSTEM");
    }

    @Test
    void logicOwnsNoRandomSource() {
        logicNeverUses("java.util.(Random|SplittableRandom).<init>.*|java.security.SecureRandom\\..*"
                + "|java.util.concurrent.ThreadLocalRandom\\..*|java.util.random.\\w+\\.(getDefault|of)\\(.*"
                + "|java.lang.(Strict)?Math.random\\(\\)|.*\\.(randomUUID|randomUuid)\\(\\)"
                + "|java.util.Collections.shuffle\\(java.util.List\\)");
    }

    @Test
    void namesSayWhatThingsAreFor() {
        noClasses()
                .should()
                .resideInAnyPackage("..util..", "..utils..", "..common..", "..impl..")
                .orShould()
                .haveNameMatching(".*(Impl|Utils?|Common)(\\$.*)?")
                .check(PRODUCT);
    }

    /** The pattern matches the full name of a method, constructor or field. */
    private static void logicNeverUses(String members) {
        Pattern forbidden = Pattern.compile(members);
        DescribedPredicate<JavaAccess<?>> isForbidden = describe(
                "the member is one that must be passed in",
                access -> forbidden.matcher(access.getTarget().getFullName()).matches());
        noClasses().that(LOGIC).should().accessTargetWhere(isForbidden).check(PRODUCT);
    }

    private static DescribedPredicate<JavaClass> inModules(String names) {
        return resideInAnyPackage(Arrays.stream(names.split(" "))
                .map(name -> "dev.headrace." + name + "..")
                .toArray(String[]::new));
    }
}
