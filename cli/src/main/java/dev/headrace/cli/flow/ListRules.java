package dev.headrace.cli.flow;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Quantities;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.server.flow.FlowReplies.HeldBack;
import dev.headrace.server.flow.FlowReplies.Listed;
import dev.headrace.server.flow.FlowReplies.Listing;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = {
            "Show the rules, the most specific first, and what each holds back on all nodes.",
            "A reader counts once for each partition. DELAYED is how long its records were kept waiting."
        },
        footerHeading = "%nExample:%n",
        footer = "  headrace flow list")
final class ListRules extends ApiCommand {
    ListRules(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        show(api.get("/flow-rules", Listing.class), this::print);
    }

    private void print(Listing listing) {
        var table =
                new Table("RULE", "STATE", "FOR", "WHEN", "EFFECT", "READERS", "WAITING-RECORDS", "RATE", "DELAYED");
        for (Listed listed : listing.rules()) {
            FlowRule rule = listed.rule();
            HeldBack held = listed.heldBack();
            boolean holds = held.readers() > 0;
            table.add(
                    rule.name(),
                    !rule.enabled() ? "disabled" : holds ? "in-force" : "enabled",
                    RuleText.of(rule.scope()),
                    RuleText.of(rule.conditions()),
                    RuleText.of(rule.effects()),
                    held.readers(),
                    holds ? held.waitingRecords() : null,
                    holds ? Quantities.roughRate(held.bytesPerSecond()) : null,
                    holds ? Quantities.roughTime(held.delayedMs()) : null);
        }
        table.print(terminal);
        if (!listing.complete()) {
            terminal.tell(GroupFlow.INCOMPLETE);
        }
    }
}
