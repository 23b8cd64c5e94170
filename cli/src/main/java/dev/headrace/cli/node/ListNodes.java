package dev.headrace.cli.node;

import dev.headrace.cli.remote.ApiCommand;
import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.report.NodeList;
import java.util.Objects;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = "List the nodes. It answers without a quorum too.",
        footerHeading = "%nExample:%n",
        footer = "  headrace node list --json | jq -r '.nodes[].address'")
final class ListNodes extends ApiCommand {
    ListNodes(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void run(HttpApi api) {
        show(api.get("/nodes", NodeList.class), this::print);
    }

    private void print(NodeList list) {
        var table = new Table(
                "NODE", "ADDRESS", "RACK", "ROLE", "STATE", "STANDING", "ANSWERS", "HEARD-MS", "REPLICAS", "LEADS");
        for (NodeList.Entry node : list.nodes()) {
            String seat = node.voter() ? "voter" : "listener";
            table.add(
                    node.id(),
                    node.address(),
                    node.rack(),
                    Objects.equals(list.controller(), node.id()) ? "controller" : seat,
                    node.state(),
                    node.standing(),
                    node.reachable() ? "yes" : "no",
                    node.heartbeatAgeMs(),
                    node.replicas(),
                    node.leaders());
        }
        table.print(terminal);
        if (!list.quorum()) {
            terminal.tell("Node " + list.answeredBy() + " finds no quorum, so STATE and LEADS may be out of date.");
        }
    }
}
