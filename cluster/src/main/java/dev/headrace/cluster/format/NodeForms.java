package dev.headrace.cluster.format;

import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.command.CancelRemoval;
import dev.headrace.cluster.command.DrainForDiskErrors;
import dev.headrace.cluster.command.DrainNode;
import dev.headrace.cluster.command.ForgetNodes;
import dev.headrace.cluster.command.HealNodes;
import dev.headrace.cluster.command.RecordLastSeen;
import dev.headrace.cluster.command.RecordSpace;
import dev.headrace.cluster.command.RemoveNodes;
import dev.headrace.cluster.command.ResumeNode;
import dev.headrace.cluster.command.RetireNode;
import dev.headrace.cluster.command.VacateLeaderships;
import java.util.List;

/** The stored forms of the commands that take nodes out of service, and out of the cluster. */
final class NodeForms {
    static final List<Form<?>> ALL = List.of(
            new Form<>(
                    400, DrainNode.class, (out, drain) -> out.int32(drain.nodeId()), in -> new DrainNode(in.int32())),
            new Form<>(
                    401,
                    ResumeNode.class,
                    (out, resume) -> out.int32(resume.nodeId()),
                    in -> new ResumeNode(in.int32())),
            new Form<>(
                    402,
                    DrainForDiskErrors.class,
                    (out, drain) ->
                            out.int32(drain.nodeId()).int64(drain.incarnation()).int32(drain.maxDrained()),
                    in -> new DrainForDiskErrors(in.int32(), in.int64(), in.int32())),
            new Form<>(
                    403,
                    VacateLeaderships.class,
                    (out, vacate) -> out.int32(vacate.nodeId()),
                    in -> new VacateLeaderships(in.int32())),
            new Form<>(
                    404,
                    RemoveNodes.class,
                    (out, remove) -> out.ints(remove.nodeIds()).int32(remove.elasticReplicas()),
                    in -> new RemoveNodes(in.ints(), in.int32())),
            new Form<>(
                    405,
                    CancelRemoval.class,
                    (out, cancel) -> out.ints(cancel.nodeIds()),
                    in -> new CancelRemoval(in.ints())),
            new Form<>(
                    406,
                    RetireNode.class,
                    (out, retire) -> writeAt(out, retire.emptied(), retire.atMs()),
                    in -> new RetireNode(PartitionForms.readNodeEpoch(in), in.int64())),
            new Form<>(
                    407,
                    RecordLastSeen.class,
                    (out, seen) -> writeAt(out, seen.dead(), seen.atMs()),
                    in -> new RecordLastSeen(PartitionForms.readNodeEpoch(in), in.int64())),
            new Form<>(
                    408,
                    HealNodes.class,
                    (out, heal) -> out.list(heal.nodes(), PartitionForms::writeNodeEpoch)
                            .bool(heal.approved()),
                    in -> new HealNodes(in.list(PartitionForms::readNodeEpoch), in.bool())),
            new Form<>(
                    409,
                    ForgetNodes.class,
                    (out, forget) -> out.list(forget.nodes(), PartitionForms::writeNodeEpoch)
                            .int64(forget.atMs())
                            .bool(forget.force())
                            .bool(forget.acceptDataLoss()),
                    in -> new ForgetNodes(in.list(PartitionForms::readNodeEpoch), in.int64(), in.bool(), in.bool())),
            new Form<>(
                    410,
                    RecordSpace.class,
                    (out, space) -> out.int32(space.nodeId()).bool(space.nearlyFull()),
                    in -> new RecordSpace(in.int32(), in.bool())));

    private NodeForms() {}

    private static void writeAt(Encoder out, NodeEpoch node, long atMs) {
        PartitionForms.writeNodeEpoch(out, node);
        out.int64(atMs);
    }
}
