package dev.headrace.cli.quota;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cli.remote.RemoteCommand;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.quota.Direction;
import dev.headrace.cluster.quota.Quotas;
import java.util.Map;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "describe",
        description = "Show the rates that hold one client, and the quota that each comes from.",
        footerHeading = "%nExample:%n",
        footer = "  headrace quota describe --user ada --client-id loader")
final class DescribeQuota extends RemoteCommand {
    record Rate(long bytesPerSecond, Map<String, @Nullable String> entity) {}

    record Rates(@Nullable Rate produce, @Nullable Rate fetch) {}

    @Option(names = "--user", order = 1, paramLabel = "U", description = "Its user. Default: ANONYMOUS.")
    private String user = KafkaPrincipal.ANONYMOUS.getName();

    @Option(names = "--client-id", order = 2, paramLabel = "C", description = "Its client id. Default: none.")
    private String clientId = "";

    DescribeQuota(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(Connection connection) {
        Quotas quotas = QuotaCalls.read(connection);
        Quotas.Limit produce = quotas.limit(Direction.PRODUCE, EntityOptions.withoutType(user), clientId);
        Quotas.Limit fetch = quotas.limit(Direction.FETCH, EntityOptions.withoutType(user), clientId);
        report(
                new Rates(rate(produce), rate(fetch)),
                "It may produce " + told(produce) + " and fetch " + told(fetch) + ".");
    }

    private static @Nullable Rate rate(Quotas.@Nullable Limit limit) {
        return limit == null
                ? null
                : new Rate(limit.bytesPerSecond(), limit.entity().parts());
    }

    private static String told(Quotas.@Nullable Limit limit) {
        return limit == null
                ? "without limit"
                : QuotaText.rate(limit.bytesPerSecond()) + " (the quota of " + QuotaText.of(limit.entity()) + ")";
    }
}
