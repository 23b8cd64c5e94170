package dev.headrace.cluster.forming;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.cluster.format.Specimens;
import dev.headrace.protocol.fuzz.WireFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** The messages of forming links, for the fuzzer. */
public final class FormingWire {
    private static final ClusterNode NODE = Specimens.NODE;
    private static final Endpoint SEED = new Endpoint("seed", 1);
    private static final Candidate CALLER = new Candidate(
            NODE.directoryId(),
            new Uuid(1, 2),
            NODE.rack(),
            NODE.addresses(),
            NODE.formatLevels(),
            new Candidate.Terms("name", List.of(SEED), List.of(), Map.of("num.partitions", "2")));

    private FormingWire() {}

    public static WireFormat<?> calls() {
        List<Call> samples = Stream.<Call.Purpose>of(
                        new Call.Asking(),
                        new Call.Joining("id"),
                        new Call.Returning("id"),
                        new Call.Missing("name", NODE, 1))
                .map(purpose -> new Call(CALLER, purpose))
                .toList();
        return new WireFormat<>(samples, Call::encode, Call::decode, List.of(FormatException.class));
    }

    public static WireFormat<?> introductions() {
        var founding =
                new Founding((FormCluster) Specimens.COMMANDS.get(0), 1, List.of(new Founding.Predecessor("old", 1)));
        List<Introduction> samples = Stream.<Verdict>of(
                        new Verdict.Pending("why"),
                        new Verdict.Refused("why"),
                        new Verdict.Admitted(List.of(NODE)),
                        new Verdict.Known(NODE, SEED),
                        new Verdict.Departed(Departure.of(NODE, Departure.Reason.REMOVED, 1)))
                .map(verdict -> new Introduction(CALLER, List.of(NODE.directoryId()), founding, verdict))
                .toList();
        return new WireFormat<>(samples, Introduction::encode, Introduction::decode, List.of(FormatException.class));
    }
}
