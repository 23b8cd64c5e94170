package dev.headrace.cli.remote;

import dev.headrace.cli.terminal.Address;
import dev.headrace.cli.terminal.Terminal;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.KafkaException;

/** A verb that talks to a running cluster in Kafka's protocol. */
public abstract class RemoteCommand extends ServerCommand {
    protected RemoteCommand(Terminal terminal) {
        super(terminal);
    }

    protected abstract void run(Connection connection);

    @Override
    final void run(List<Address> servers, Duration timeout, Access access) {
        try (var connection = Connection.open(servers, timeout, access)) {
            try {
                run(connection);
            } catch (KafkaException e) {
                throw connection.explain(e);
            }
        }
    }
}
