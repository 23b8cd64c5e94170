package dev.headrace.cli.remote;

import dev.headrace.cli.terminal.Address;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Terminal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every verb that talks to a running cluster. */
public abstract class ServerCommand implements Callable<Integer> {
    private static final int DEFAULT_PORT = 9092;
    private static final int MAX_TIMEOUT_SECONDS = 3600;

    protected final Terminal terminal;

    @Option(
            names = "--server",
            order = 101,
            paramLabel = "HOST:PORT[,...]",
            description = "Any nodes, tried in turn. Default: localhost:9092.")
    private String servers = "localhost";

    @Option(
            names = "--timeout",
            order = 102,
            paramLabel = "SECONDS",
            description = "How long to wait for each answer. Default: 10.")
    private int timeoutSeconds = 10;

    @Option(names = "--json", order = 103, description = "Print the result as JSON.")
    protected boolean json;

    @Mixin
    private AccessOptions access = new AccessOptions();

    ServerCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Refuses wrong usage, before any server is asked. */
    protected void checkUsage() {}

    abstract void run(List<Address> servers, Duration timeout, Access access);

    @Override
    public final Integer call() {
        checkUsage();
        if (timeoutSeconds < 1 || timeoutSeconds > MAX_TIMEOUT_SECONDS) {
            throw Failure.usage("--timeout takes 1 to " + MAX_TIMEOUT_SECONDS + " seconds.");
        }
        List<Address> addresses = Stream.of(servers.split(",", -1))
                .map(text -> Address.parse("--server", text.strip()))
                .map(given -> Address.of(given.host(), given.port().orElse(DEFAULT_PORT)))
                .toList();
        run(addresses, Duration.ofSeconds(timeoutSeconds), access.resolve(terminal));
        return 0;
    }

    /** Prints the outcome of a change: the value for programs, the sentence for people. */
    protected final void report(Object value, String sentence) {
        if (json) {
            Json.print(terminal, value);
        } else {
            terminal.println(sentence);
        }
    }
}
