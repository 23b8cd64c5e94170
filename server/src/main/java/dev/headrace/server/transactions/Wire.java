package dev.headrace.server.transactions;

import static dev.headrace.server.calls.CallFormat.TRANSACTIONS;

import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.coordinator.markers.Delivery;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.protocol.records.Marker;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;

/** How this package's calls between nodes are written. */
final class Wire {

    private Wire() {}

    static byte[] of(Enrolment enrolment) {
        return TRANSACTIONS
                .encoder()
                .string(enrolment.transactionalId())
                .int64(enrolment.producerId())
                .int32(enrolment.producerEpoch())
                .list(enrolment.partitions(), Encoder::partition)
                .bool(enrolment.add())
                .finish();
    }

    static Enrolment enrolment(byte[] bytes) {
        return TRANSACTIONS.decode(
                bytes,
                in -> new Enrolment(
                        in.string(), in.int64(), (short) in.int32(), in.list(Decoder::partition), in.bool()));
    }

    static byte[] of(Delivery delivery) {
        return TRANSACTIONS
                .encoder()
                .int64(delivery.number())
                .list(delivery.items(), Wire::writeItem)
                .finish();
    }

    static Delivery delivery(byte[] bytes) {
        return TRANSACTIONS.decode(bytes, in -> new Delivery(in.int64(), in.list(Wire::readItem)));
    }

    static byte[] ofErrors(List<Errors> errors) {
        return TRANSACTIONS
                .encoder()
                .list(errors, (out, error) -> out.int32(error.code()))
                .finish();
    }

    static List<Errors> errors(byte[] bytes) {
        return TRANSACTIONS.decode(bytes, in -> in.list(code -> Errors.forCode((short) code.int32())));
    }

    private static void writeItem(Encoder out, Delivery.Item item) {
        Marker marker = item.marker();
        out.int32(item.origin())
                .int64(marker.producerId())
                .int32(marker.producerEpoch())
                .bool(marker.commit())
                .int32(marker.coordinatorEpoch())
                .bool(marker.epochBumped())
                .partition(item.partition())
                .int32(item.leaderEpoch());
    }

    private static Delivery.Item readItem(Decoder in) throws FormatException {
        return new Delivery.Item(
                in.int32(),
                new Marker(in.int64(), (short) in.int32(), in.bool(), in.int32(), in.bool()),
                in.partition(),
                in.int32());
    }
}
