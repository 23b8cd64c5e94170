package dev.headrace.cli.remote;

import dev.headrace.cli.terminal.Address;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Terminal;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** A verb that asks a running cluster over HTTP, for which one node is enough. */
public abstract class ApiCommand extends ServerCommand {
    protected ApiCommand(Terminal terminal) {
        super(terminal);
    }

    protected abstract void run(HttpApi api);

    @Override
    final void run(List<Address> servers, Duration timeout, Access access) {
        run(new HttpApi(servers, timeout, access));
    }

    /** Prints the answer as it came for programs, or through the printer for people. */
    protected final <T> void show(HttpApi.Answer<T> answer, Consumer<T> printer) {
        if (json) {
            Json.print(terminal, answer.json());
        } else {
            printer.accept(answer.value());
        }
    }
}
