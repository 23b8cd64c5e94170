package dev.headrace.server.steering;

import static dev.headrace.server.calls.CallFormat.GENERAL;

import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.steer.Announcement;
import dev.headrace.coordinator.steer.Held;
import java.util.Set;

/** How the calls between nodes that steer readers are written. */
public final class Wire {

    private Wire() {}

    static byte[] of(Announcement announcement) {
        return GENERAL.encoder()
                .int32(announcement.partition())
                .int32(announcement.leaderEpoch())
                .int64(announcement.version())
                .list(announcement.held(), Wire::writeHeld)
                .finish();
    }

    static Announcement announcement(byte[] bytes) {
        return GENERAL.decode(
                bytes, in -> new Announcement(in.int32(), in.int32(), in.int64(), in.list(Wire::readHeld)));
    }

    public static void writeHeld(Encoder out, Held held) {
        ClientIdentity client = held.client();
        out.string(held.groupId())
                .string(client.clientId())
                .string(client.host())
                .string(client.principal());
        out.list(held.partitions(), Encoder::partition);
    }

    public static Held readHeld(Decoder in) throws FormatException {
        return new Held(
                in.string(),
                new ClientIdentity(in.string(), in.string(), in.string()),
                Set.copyOf(in.list(Decoder::partition)));
    }
}
