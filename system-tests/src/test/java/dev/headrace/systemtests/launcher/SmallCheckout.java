package dev.headrace.systemtests.launcher;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** The real launcher in a checkout of two source files, with a stand-in Maven that hands out the real jars. */
final class SmallCheckout {
    private static final List<String> TOOLS =
            List.of("cat cksum cp env find ln mkdir mv readlink rm rmdir sed sleep sort".split(" "));

    final Path root;
    final Path bin;
    final Path source;
    private final Path builds;

    SmallCheckout(Path directory) throws IOException {
        root = Files.createDirectories(directory.resolve("my checkout"));
        bin = Files.createDirectories(directory.resolve("bin"));
        builds = Files.createFile(directory.resolve("builds"));
        source = Files.createDirectories(root.resolve("cli/src/main/java")).resolve("A.java");
        for (Path file : List.of(
                root.resolve("pom.xml"), root.resolve("cli/pom.xml"), source, source.resolveSibling("B.java"))) {
            Files.writeString(file, "first");
        }
        Files.copy(Checkout.root().resolve("headrace"), root.resolve("headrace"), StandardCopyOption.COPY_ATTRIBUTES);
        for (String tool : TOOLS) {
            Files.createSymbolicLink(bin.resolve(tool), onPath(tool));
        }
        maven("3.9.9", "");
    }

    /** The shell commands run at the start of each build. */
    void maven(String version, String commands) throws IOException {
        script(bin.resolve("mvn"), """
                case $* in *--version*) echo 'Apache Maven %s'; exit ;; esac
                echo "$$ $*" >>'%s'
                %s
                lib='%s/cli/target/launcher/lib'
                rm -rf "$lib" && mkdir -p "$lib" && ln -s '%s'/*.jar "$lib"
                echo 'Maven speaks'
                """.formatted(version, builds, commands, root, jars()));
    }

    static Path jars() {
        return Checkout.root().resolve("cli/target/lib");
    }

    static void script(Path file, String commands) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + commands);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    /** Each is Maven's process id, then its arguments. */
    List<String> builds() throws IOException {
        return Files.readAllLines(builds);
    }

    ProcessBuilder command(String... arguments) {
        var command = new ProcessBuilder(root.resolve("headrace").toString()).directory(bin.toFile());
        command.command().addAll(List.of(arguments));
        command.environment().clear();
        command.environment().put("PATH", bin.toString());
        command.environment().put("JAVA_HOME", Checkout.javaHome().toString());
        return command;
    }

    Processes.Result version() {
        return Processes.run(command("--version"), "");
    }

    private static Path onPath(String tool) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory, tool).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
    }
}
