package dev.headrace.cluster.member;

import dev.headrace.cluster.LogEnd;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.cluster.balance.Obstacle;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.Specimens;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.fuzz.WireFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** The messages of control links, for the fuzzer. */
public final class ControlWire {
    private ControlWire() {}

    public static WireFormat<?> format() {
        var partition = new PartitionId(new Uuid(1, 2), 3);
        var outcome = new Outcome(Errors.INVALID_REQUEST, "why");
        var moves = new MoveReport(
                true,
                List.of(new MoveReport.Progress("t", 0, List.of(1), List.of(2), true, 3, 4)),
                new MoveReport.Work(1, 2),
                MoveReport.Work.NONE,
                List.of(new MoveReport.Emptying(1, 2, 3)),
                List.of(new Obstacle(Obstacle.Cause.NO_ROOM, 1, 2, List.of("t-0"))));
        var samples = new ArrayList<Message>(List.of(
                new Message.Heartbeat(1, 2, 3, 4),
                new Message.Ages(Map.of(1, 2L)),
                new Message.AskLoad(),
                new Message.Load(true, new NodeLoad(9, 8, Map.of(partition, 7L))),
                new Message.AskMoves(1),
                new Message.MovesTold(1, moves),
                new Message.AwaitingApply(1),
                new Message.Refused(1, Errors.NOT_CONTROLLER, "why"),
                new Message.AskEnds(Map.of(partition, 1)),
                new Message.Ends(1, Map.of(partition, new LogEnd(1, 2, false)))));
        for (Object reply : List.of(outcome, List.of(outcome), 1L, "text")) {
            samples.add(new Message.Accepted(1, 2, reply));
        }
        Specimens.COMMANDS.forEach(command -> samples.add(new Message.Submit(1, command)));
        return new WireFormat<>(samples, MessageFormat::encode, MessageFormat::decode, List.of(FormatException.class));
    }
}
