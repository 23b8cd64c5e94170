package dev.headrace.cluster.member;

import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.cluster.balance.Obstacle;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.Text;
import java.util.List;

/** A {@link MoveReport} within a message. */
final class MoveReportFormat {
    private MoveReportFormat() {}

    static void write(Encoder out, MoveReport report) {
        out.bool(report.measured())
                .list(
                        report.moving(),
                        (to, move) -> to.string(move.topic())
                                .int32(move.partition())
                                .list(move.from(), Encoder::int32)
                                .list(move.to(), Encoder::int32)
                                .bool(move.manual())
                                .int64(move.copiedBytes())
                                .int64(move.totalBytes()));
        for (MoveReport.Work work : List.of(report.underWay(), report.waiting())) {
            out.int32(work.moves()).int64(work.bytesLeft());
        }
        out.list(
                report.emptying(),
                (to, node) -> to.int32(node.nodeId()).int32(node.replicasLeft()).int64(node.bytesLeft()));
        out.list(
                report.obstacles(),
                (to, obstacle) -> to.string(obstacle.cause().name())
                        .int32(obstacle.nodeId())
                        .int32(obstacle.partitions())
                        .list(obstacle.examples(), Encoder::string));
    }

    static MoveReport read(Decoder in) throws FormatException {
        return new MoveReport(
                in.bool(),
                in.list(MoveReportFormat::readProgress),
                new MoveReport.Work(in.int32(), in.int64()),
                new MoveReport.Work(in.int32(), in.int64()),
                in.list(from -> new MoveReport.Emptying(from.int32(), from.int32(), from.int64())),
                in.list(from -> new Obstacle(readCause(from), from.int32(), from.int32(), from.list(Decoder::string))));
    }

    private static MoveReport.Progress readProgress(Decoder in) throws FormatException {
        return new MoveReport.Progress(
                in.string(),
                in.int32(),
                in.list(Decoder::int32),
                in.list(Decoder::int32),
                in.bool(),
                in.int64(),
                in.int64());
    }

    private static Obstacle.Cause readCause(Decoder in) throws FormatException {
        String name = in.string();
        for (Obstacle.Cause cause : Obstacle.Cause.values()) {
            if (cause.name().equals(name)) {
                return cause;
            }
        }
        throw FormatException.newer("the obstacle " + Text.quote(name) + " is unknown to this one");
    }
}
