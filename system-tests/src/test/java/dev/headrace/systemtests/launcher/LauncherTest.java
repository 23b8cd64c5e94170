package dev.headrace.systemtests.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("heavy")
class LauncherTest {
    @AutoClose
    private final Scratch scratch = new Scratch("launcher");

    private final Path directory = scratch.path();
    private SmallCheckout checkout;

    @BeforeEach
    void createCheckout() throws IOException {
        checkout = new SmallCheckout(directory);
    }

    @Test
    void buildsOnlyWhenTheSourcesHaveChanged() throws IOException {
        var first = checkout.version();
        assertThat(first.requireSuccess()).matches("Headrace \\d\\S+\n");
        assertThat(first.stderr()).contains("Maven speaks");
        assertThat(checkout.builds()).singleElement().asString().contains("-Plauncher -Dquick");

        Files.setLastModifiedTime(checkout.source, FileTime.from(Instant.now().plusSeconds(3600)));
        assertThat(checkout.version().stderr()).isEmpty();

        Files.writeString(checkout.source, "other");
        Files.setLastModifiedTime(checkout.source, FileTime.from(Instant.EPOCH));
        checkout.version().requireSuccess();
        Files.delete(checkout.source);
        checkout.version().requireSuccess();

        assertThat(checkout.builds()).hasSize(3);
        assertThat(checkout.root.resolve(".headrace").toFile().list()).hasSize(1);
    }

    @Test
    void aSourceEditedDuringTheBuildIsBuiltAgain() throws IOException {
        checkout.maven("3.9.9", "echo edited >'" + checkout.source + "'");

        checkout.version().requireSuccess();

        assertThat(checkout.builds()).hasSize(2);
    }

    @Test
    void mavensOwnBuildCountsUntilASourceChanges() throws IOException {
        packageWithMaven();
        checkout.version().requireSuccess();
        assertThat(checkout.builds()).isEmpty();

        Files.writeString(checkout.source, "other");
        Files.setLastModifiedTime(checkout.source, FileTime.from(Instant.EPOCH));
        checkout.version().requireSuccess();

        assertThat(checkout.builds()).hasSize(1);
    }

    @Test
    void aCheckoutThatCannotBeWrittenRunsOnlyWhatIsFresh() throws IOException {
        // A file in the way stops root too, as permissions would not.
        Files.createFile(checkout.root.resolve(".headrace"));
        packageWithMaven();
        checkout.version().requireSuccess();

        Files.setLastModifiedTime(checkout.source, FileTime.from(Instant.now().plusSeconds(3600)));

        assertRefused(checkout.version(), "read-only");
    }

    @Test
    void worksThroughLinksAndPassesArgumentsOnUnchanged() throws IOException {
        Files.createSymbolicLink(checkout.bin.resolve("near"), Path.of("../my checkout/headrace"));
        Path link = Files.createSymbolicLink(directory.resolve("far link"), checkout.bin.resolve("near"));
        var command = checkout.command("two  words *");
        command.command().set(0, link.toString());
        command.environment().put("JAVA_OPTS", "-Xmx48m -XX:+UseParallelGC");

        var result = Processes.run(command, "");

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stderr()).contains("Unknown command 'two  words *'");
    }

    @Test
    void launchesAtOnceShareOneBuildAndClearADeadLock() throws Exception {
        Process dead = Processes.start(new ProcessBuilder("sh", "-c", ":"));
        dead.waitFor();
        Path state = Files.createDirectories(checkout.root.resolve(".headrace"));
        Files.createSymbolicLink(state.resolve("lock"), Path.of(Long.toString(dead.pid())));

        List<Process> launches = Stream.generate(() -> Processes.start(checkout.command("--version")))
                .limit(3)
                .toList();

        for (Process launch : launches) {
            assertThat(new String(launch.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("Headrace ");
        }
        assertThat(checkout.builds()).hasSize(1);
    }

    @Test
    void aSignalDuringTheBuildEndsMavenAndExitsZero() throws Exception {
        checkout.maven("3.9.9", "exec sleep 200");
        Process start = Processes.start(checkout.command("start", "--port", "0"));
        await().atMost(Processes.PATIENCE).until(() -> !checkout.builds().isEmpty());

        start.toHandle().destroy();

        assertThat(start.waitFor()).isZero();
        assertThat(ProcessHandle.of(Long.parseLong(checkout.builds().get(0).split(" ", 2)[0])))
                .isEmpty();
        assertThat(checkout.root.resolve(".headrace")).isEmptyDirectory();
    }

    @Test
    void aRunningNodeKeepsItsBuild() throws Exception {
        var command = checkout.command("start", "--port", "0");
        command.environment().put("JAVA_OPTS", "-Xshare:off -XX:TieredStopAtLevel=1");
        Process node =
                Processes.start(command.redirectError(directory.resolve("log").toFile()));
        try {
            assertThat(node.inputReader(UTF_8).readLine()).startsWith("Headrace ready");
            Path state = checkout.root.resolve(".headrace");
            Path inUse = state.resolve(state.toFile().list()[0]);

            Files.writeString(checkout.source, "second");
            checkout.version().requireSuccess();
            assertThat(inUse).isDirectoryContaining("glob:**/headrace-server*.jar");

            node.toHandle().destroy();
            assertThat(node.waitFor()).isZero();
            Files.writeString(checkout.source, "third");
            checkout.version().requireSuccess();
            assertThat(inUse).doesNotExist();
        } finally {
            Processes.kill(node);
        }
    }

    @Test
    void missingOrOldToolsAreNamed() throws IOException {
        Path oldJdk = directory.resolve("jdk 8");
        var command = checkout.command("--version");
        command.environment().remove("JAVA_HOME");
        assertRefused(Processes.run(command, ""), "Java is missing");
        command.environment().put("JAVA_HOME", oldJdk.toString());
        assertRefused(Processes.run(command, ""), "has no bin/java");
        SmallCheckout.script(oldJdk.resolve("bin/java"), "");
        Files.writeString(oldJdk.resolve("release"), "JAVA_VERSION=\"1.8.0_402\"\n");
        assertRefused(Processes.run(command, ""), "is Java 1.8.0_402");

        checkout.maven("3.5.4", "");
        assertRefused(checkout.version(), "Maven 3.5.4 is too old");
        Files.delete(checkout.bin.resolve("mvn"));
        assertRefused(checkout.version(), "Maven is missing");
    }

    @Test
    void aFailedBuildNeverFallsBackOnTheOldProgram() throws IOException {
        checkout.version().requireSuccess();
        Files.writeString(checkout.source, "broken");
        checkout.maven("3.9.9", "exit 1");

        var result = checkout.version();

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stdout()).isEmpty();
        assertThat(result.stderr()).contains("The build failed");
    }

    private void packageWithMaven() throws IOException {
        Path lib = Files.createDirectories(checkout.root.resolve("cli/target/lib"));
        try (var jars = Files.newDirectoryStream(SmallCheckout.jars(), "*.jar")) {
            for (Path jar : jars) {
                Files.createSymbolicLink(lib.resolve(jar.getFileName()), jar);
            }
        }
        Files.createFile(lib.resolve("started"));
    }

    private static void assertRefused(Processes.Result result, String cause) {
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stderr()).hasLineCount(1).contains(cause);
    }
}
