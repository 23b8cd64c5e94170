package dev.headrace.systemtests.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.CompressionType;

/** The clients under test, and how to start the program that wraps each. */
enum Client {
    JAVA_4,
    JAVA_3,
    KCAT,
    KAFKA_PYTHON,
    CONFLUENT_KAFKA,
    KAFKAJS,
    SARAMA;

    /** The client that {@code scripts/interop} calls by this name. */
    static Client named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    List<CompressionType> codecs() {
        return Stream.of(CompressionType.values())
                .filter(codec -> !refusedCodecs().contains(codec))
                .toList();
    }

    /** sarama 1.22 sends zstd in Produce version 3, and Kafka allows it only from version 7 on (KIP-110). */
    List<CompressionType> refusedCodecs() {
        return this == SARAMA ? List.of(CompressionType.ZSTD) : List.of();
    }

    ProcessBuilder command(String... arguments) {
        List<String> command = new ArrayList<>(
                switch (this) {
                    case JAVA_4 -> java(System.getProperty("java.class.path"));
                    case JAVA_3 -> java(built("test-classes") + File.pathSeparator + built("kafka-clients-3/*"));
                    default -> List.of(installedProgram());
                });
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    private static List<String> java(String classPath) {
        List<String> command = new ArrayList<>(List.of(Checkout.java().toString()));
        command.addAll(Processes.LIGHT_JVM);
        command.addAll(List.of("-cp", classPath, JavaClientProgram.class.getName()));
        return command;
    }

    private static Path built(String name) {
        return Checkout.root().resolve("system-tests/target").resolve(name);
    }

    private String installedProgram() {
        Path program = Path.of(System.getProperty("interop.programs", ""), toString());
        assertThat(program).as("the program that scripts/interop installs").isExecutable();
        return program.toString();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
