package dev.headrace.systemtests.harness;

import java.nio.file.Path;
import java.util.List;

/** Runs the programs behind Kafka's {@code bin/kafka-*.sh} scripts. Each takes its script's arguments. */
public final class KafkaTools {
    public static final String TOPICS = "org.apache.kafka.tools.TopicCommand";
    public static final String CONSOLE_PRODUCER = "org.apache.kafka.tools.ConsoleProducer";
    public static final String CONSOLE_CONSUMER = "org.apache.kafka.tools.consumer.ConsoleConsumer";
    public static final String CONSUMER_GROUPS = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand";
    public static final String CONFIGS = "org.apache.kafka.tools.ConfigCommand";
    public static final String TRANSACTIONS = "org.apache.kafka.tools.TransactionsCommand";

    private static final String CONNECT = "org.apache.kafka.connect.cli.ConnectDistributed";

    private KafkaTools() {}

    /** Runs a tool to its end, with no input. */
    public static Processes.Result run(String mainClass, String... arguments) {
        return Processes.run(command(mainClass, arguments), "");
    }

    /** The command line of a tool, for {@link Processes#run} with input or for {@link Processes#start}. */
    public static ProcessBuilder command(String mainClass, String... arguments) {
        return java(Processes.LIGHT_JVM, "tools-log4j2.properties", mainClass, List.of(arguments));
    }

    /** The command line of {@code connect-distributed.sh}, which has MirrorMaker's connectors. */
    public static ProcessBuilder connectWorker(Path settings) {
        var builder = java(Processes.LIGHT_JVM, "broker-log4j2.properties", CONNECT, List.of(settings.toString()));
        builder.environment().put("CLASSPATH", Checkout.mirrorMakerClassPath());
        return builder;
    }

    static ProcessBuilder java(List<String> jvmFlags, String logConfig, String mainClass, List<String> arguments) {
        Path logConfigFile =
                Checkout.root().resolve("system-tests/reference-kafka").resolve(logConfig);
        var builder = new ProcessBuilder(Checkout.java().toString());
        builder.command().addAll(jvmFlags);
        builder.command().add("-Dlog4j2.configurationFile=" + logConfigFile);
        builder.command().add(mainClass);
        builder.command().addAll(arguments);
        builder.environment().put("CLASSPATH", Checkout.kafkaClassPath());
        return builder;
    }
}
