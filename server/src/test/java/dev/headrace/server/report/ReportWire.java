package dev.headrace.server.report;

import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.fuzz.WireFormat;
import dev.headrace.replication.ReplicaReport;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** The answers that nodes read to make a report, for the fuzzer. A whole report is passed on unread. */
public final class ReportWire {
    private ReportWire() {}

    public static List<WireFormat<?>> formats() {
        var ends = Map.of(new PartitionId(new Uuid(1, 2), 3), 4L);
        return List.of(
                new WireFormat<Long>(List.of(7L), OwnReport::encodePulse, OwnReport::decodePulse, List.of()),
                new WireFormat<Map<PartitionId, Long>>(
                        List.of(ends),
                        ReportWire::encode,
                        answer -> OwnReport.decodeLeaderEnds(List.of(answer)),
                        List.of()));
    }

    private static byte[] encode(Map<PartitionId, Long> ends) {
        return OwnReport.encodeLeaderEnds(ends.entrySet().stream()
                .map(end -> new ReplicaReport(
                        end.getKey(), true, 0, new ReplicaReport.Offsets(0, 0, end.getValue()), null, List.of()))
                .toList());
    }
}
