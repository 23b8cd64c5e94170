package dev.headrace.cluster.format;

import dev.headrace.cluster.command.GiveUpLeaderships;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.MarkReturned;
import dev.headrace.cluster.command.RegisterNode;
import java.util.List;

/** The stored forms of the commands that record whether a node is running. */
final class LivenessForms {
    static final List<Form<?>> ALL = List.of(
            new Form<>(
                    100,
                    RegisterNode.class,
                    (out, register) -> {
                        ImageFormat.writeNode(out, register.node());
                        out.bool(register.cleanStop());
                    },
                    in -> new RegisterNode(ImageFormat.readNode(in), in.bool())),
            new Form<>(
                    101,
                    GiveUpLeaderships.class,
                    (out, giveUp) -> out.int32(giveUp.nodeId()).int64(giveUp.incarnation()),
                    in -> new GiveUpLeaderships(in.int32(), in.int64())),
            new Form<>(
                    102,
                    MarkDead.class,
                    (out, dead) -> out.int32(dead.nodeId()).int64(dead.nodeEpoch()),
                    in -> new MarkDead(in.int32(), in.int64())),
            new Form<>(
                    103,
                    MarkReturned.class,
                    (out, returned) -> out.int32(returned.nodeId()).int64(returned.nodeEpoch()),
                    in -> new MarkReturned(in.int32(), in.int64())));

    private LivenessForms() {}
}
