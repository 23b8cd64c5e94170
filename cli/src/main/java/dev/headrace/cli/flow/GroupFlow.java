package dev.headrace.cli.flow;

import dev.headrace.cli.terminal.Quantities;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.flow.FlowReplies.InForce;
import dev.headrace.server.flow.FlowReplies.OfGroup;
import dev.headrace.server.steering.GroupReplies.Twin;

/** The part of {@code group describe} that is about flow rules. */
public final class GroupFlow {
    static final String INCOMPLETE = "A node did not say what it holds back. See 'headrace cluster status'.";

    private GroupFlow() {}

    /** Prints nothing for a group that no rule covers. */
    public static void print(OfGroup flow, Terminal terminal) {
        if (flow.rules().isEmpty()) {
            return;
        }
        terminal.println("");
        terminal.println("Flow rules that cover it: " + String.join(", ", flow.rules()) + "."
                + (flow.inForce().isEmpty() ? " None holds it back now." : ""));
        for (Twin twin : flow.indistinguishableFrom()) {
            terminal.println("Client " + Text.quote(twin.clientId()) + " at " + Text.escape(twin.host()) + " on "
                    + twin.topic() + " cannot be told from group " + Text.quote(twin.group())
                    + ", so the looser rule applies to both. Give the two groups distinct client ids.");
        }
        if (!flow.inForce().isEmpty()) {
            var table = new Table("TOPIC", "PARTITION", "RULE", "WAITING-RECORDS", "RATE", "DELAYED");
            for (InForce line : flow.inForce()) {
                table.add(
                        line.topic(),
                        line.partition(),
                        line.rule(),
                        line.heldBack().waitingRecords(),
                        Quantities.roughRate(line.heldBack().bytesPerSecond()),
                        Quantities.roughTime(line.heldBack().delayedMs()));
            }
            table.print(terminal);
        }
        if (!flow.complete()) {
            terminal.tell(INCOMPLETE);
        }
    }
}
