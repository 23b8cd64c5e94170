package dev.headrace.cluster.format;

import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.command.ElectLeaders;
import dev.headrace.cluster.command.HandOver;
import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.cluster.command.ReportDamage;
import java.util.List;

/** The stored forms of the commands that change who holds, leads and is in sync for partitions. */
final class PartitionForms {
    /** Each is stored as its place here. */
    private static final List<ElectLeaders.Basis> BASES = List.of(
            ElectLeaders.Basis.PREFERRED,
            ElectLeaders.Basis.COMPARED,
            ElectLeaders.Basis.LAST_MEMBER,
            ElectLeaders.Basis.UNCLEAN);

    static final List<Form<?>> ALL = List.of(
            new Form<>(
                    300,
                    ChangeInSync.class,
                    (out, change) -> out.list(change.changes(), PartitionForms::writeChange),
                    in -> new ChangeInSync(in.list(PartitionForms::readChange))),
            new Form<>(
                    301,
                    HandOver.class,
                    (out, handOver) -> out.list(handOver.partitions(), PartitionForms::writeLed),
                    in -> new HandOver(in.list(PartitionForms::readLed))),
            new Form<>(
                    302,
                    ReportDamage.class,
                    (out, damage) -> out.int32(damage.nodeId())
                            .int64(damage.incarnation())
                            .list(damage.partitions(), Encoder::partition),
                    in -> new ReportDamage(in.int32(), in.int64(), in.list(Decoder::partition))),
            new Form<>(
                    303,
                    ElectLeaders.class,
                    (out, elect) -> out.list(elect.elections(), PartitionForms::writeElection),
                    in -> new ElectLeaders(in.list(PartitionForms::readElection))),
            new Form<>(
                    304,
                    MoveReplicas.class,
                    (out, move) -> out.list(move.moves(), PartitionForms::writeMove),
                    in -> new MoveReplicas(in.list(PartitionForms::readMove))));

    private PartitionForms() {}

    private static void writeChange(Encoder out, ChangeInSync.Change change) {
        out.partition(change.partition()).int32(change.leaderEpoch()).int32(change.partitionEpoch());
        out.ints(change.inSync()).list(change.vouched(), PartitionForms::writeNodeEpoch);
    }

    private static ChangeInSync.Change readChange(Decoder in) throws FormatException {
        return new ChangeInSync.Change(
                in.partition(), in.int32(), in.int32(), in.ints(), in.list(PartitionForms::readNodeEpoch));
    }

    private static void writeLed(Encoder out, HandOver.Led led) {
        out.partition(led.partition()).int32(led.leaderEpoch()).int32(led.partitionEpoch());
    }

    private static HandOver.Led readLed(Decoder in) throws FormatException {
        return new HandOver.Led(in.partition(), in.int32(), in.int32());
    }

    private static void writeElection(Encoder out, ElectLeaders.Election election) {
        out.partition(election.partition()).int32(election.partitionEpoch()).int32(BASES.indexOf(election.basis()));
        out.int32(election.leader()).list(election.consulted(), PartitionForms::writeNodeEpoch);
    }

    private static ElectLeaders.Election readElection(Decoder in) throws FormatException {
        return new ElectLeaders.Election(
                in.partition(), in.int32(), in.oneOf(BASES), in.int32(), in.list(PartitionForms::readNodeEpoch));
    }

    private static void writeMove(Encoder out, MoveReplicas.Move move) {
        out.partition(move.partition()).int32(move.decidedOn()).ints(move.target());
        out.int32(move.wantedReplicas()).bool(move.manual());
    }

    private static MoveReplicas.Move readMove(Decoder in) throws FormatException {
        return new MoveReplicas.Move(in.partition(), in.int32(), in.ints(), in.int32(), in.bool());
    }

    static void writeNodeEpoch(Encoder out, NodeEpoch node) {
        out.int32(node.nodeId()).int64(node.epoch());
    }

    static NodeEpoch readNodeEpoch(Decoder in) throws FormatException {
        return new NodeEpoch(in.int32(), in.int64());
    }
}
