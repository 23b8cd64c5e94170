package dev.headrace.cli.topic;

import dev.headrace.cli.terminal.Commands;
import dev.headrace.cli.terminal.Terminal;
import picocli.CommandLine;

/** The verbs of {@code headrace topic}. */
public final class TopicCommands {
    private TopicCommands() {}

    public static CommandLine create(Terminal terminal) {
        return Commands.noun(
                "topic",
                "Manage topics, and write and read their records.",
                new CreateTopic(terminal),
                new ListTopics(terminal),
                new DescribeTopic(terminal),
                new AlterTopic(terminal),
                new DeleteTopics(terminal),
                new Produce(terminal),
                new Consume(terminal));
    }
}
