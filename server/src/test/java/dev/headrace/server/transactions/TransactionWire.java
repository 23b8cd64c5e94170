package dev.headrace.server.transactions;

import dev.headrace.coordinator.markers.Delivery;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.fuzz.WireFormat;
import dev.headrace.protocol.records.Marker;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** The calls between nodes about transactions, for the fuzzer. */
public final class TransactionWire {
    private TransactionWire() {}

    public static List<WireFormat<?>> formats() {
        var partition = new PartitionId(new Uuid(1, 2), 3);
        var enrolment = new Enrolment("id", 1, (short) 2, List.of(partition), true);
        var item = new Delivery.Item(1, new Marker(1, (short) 2, true, 3, false), partition, 4);
        List<Class<? extends Exception>> refusals = List.of(UncheckedIOException.class);
        return List.of(
                new WireFormat<Enrolment>(List.of(enrolment), Wire::of, Wire::enrolment, refusals),
                new WireFormat<Delivery>(List.of(new Delivery(1, List.of(item))), Wire::of, Wire::delivery, refusals),
                new WireFormat<>(List.of(List.of(Errors.NONE)), Wire::ofErrors, Wire::errors, refusals));
    }
}
