package dev.headrace.storage;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.fuzz.WireFormat;
import dev.headrace.protocol.records.Marker;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;

/** The histories that a leader sends to a follower, for the fuzzer. They are compared as encoded. */
public final class HistoriesWire {
    private static final long END_OFFSET = 5;

    private HistoriesWire() {}

    public static WireFormat<?> format() throws IOException {
        try (var node = new SimulatedStore()) {
            Log log = node.log(0, TestLogs.FSYNC);
            TestLogs.append(log, Batches.idempotent(1, 0, 0, "a"), 0);
            TestLogs.append(log, Batches.idempotent(1, 1, 0, "b"), 0);
            TestLogs.append(log, Batches.transactional(2, 0, 0, "c"), 1);
            TestLogs.append(log, new Marker(2, (short) 0, false, 1, false).toBatch(1), 1);
            TestLogs.append(log, Batches.transactional(3, 0, 0, "d"), 2);
            node.settle();
            return new WireFormat<>(
                    List.of(HexFormat.of().formatHex(log.histories().encode())),
                    HexFormat.of()::parseHex,
                    bytes -> HexFormat.of()
                            .formatHex(
                                    Histories.decodeTransfer(bytes, END_OFFSET).encodeForTransfer(END_OFFSET)),
                    List.of(IllegalArgumentException.class));
        }
    }
}
