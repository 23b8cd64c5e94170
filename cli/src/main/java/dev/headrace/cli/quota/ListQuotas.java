package dev.headrace.cli.quota;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.quota.Quota;
import java.util.Collection;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = "Show every quota.",
        footerHeading = "%nExample:%n",
        footer = "  headrace quota list")
final class ListQuotas extends RemoteCommand {
    ListQuotas(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        Collection<Quota> quotas = QuotaCalls.read(connection).all();
        if (json) {
            Json.print(terminal, quotas.stream().map(QuotaCalls.Shown::of).toList());
            return;
        }
        var table = new Table("USER", "CLIENT-ID", "PRODUCE", "FETCH");
        for (Quota quota : quotas) {
            table.add(
                    QuotaText.cell(quota.entity().user()),
                    QuotaText.cell(quota.entity().clientId()),
                    QuotaText.rate(quota.produceBytesPerSecond()),
                    QuotaText.rate(quota.fetchBytesPerSecond()));
        }
        table.print(terminal);
    }
}
