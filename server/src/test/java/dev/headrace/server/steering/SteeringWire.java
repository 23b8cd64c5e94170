package dev.headrace.server.steering;

import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.steer.Announcement;
import dev.headrace.coordinator.steer.Held;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.fuzz.WireFormat;
import dev.headrace.server.calls.Asked;
import dev.headrace.server.groups.Coordinators.Here;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/** The announcements of who holds which partitions, and the questions about groups and times, for the fuzzer. */
public final class SteeringWire {
    private SteeringWire() {}

    public static WireFormat<?> format() {
        var client = new ClientIdentity("client", "host", "User:ada");
        var held = new Held("group", client, Set.of(new PartitionId(new Uuid(1, 2), 3)));
        return new WireFormat<>(
                List.of(new Announcement(1, 2, 3, List.of(held))),
                Wire::of,
                Wire::announcement,
                List.of(UncheckedIOException.class));
    }

    public static List<Asked> questions(Here here, PartitionId partition) {
        Scheduler thread = here.groups().thread();
        var canvass = new Canvass(here, thread);
        var times = new TimeLookup(here, thread);
        return List.of(
                () -> canvass.groups(Set.of(partition.topicId())),
                () -> canvass.held(Set.of(partition.topicId())),
                () -> times.offsetsAt(1, List.of(partition)));
    }
}
