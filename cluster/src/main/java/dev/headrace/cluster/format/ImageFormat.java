package dev.headrace.cluster.format;

import dev.headrace.cluster.AclTable;
import dev.headrace.cluster.Assignment;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.Liveness;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.flow.FlowRules;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A whole image, as a snapshot holds it. Equal images give equal bytes. */
public final class ImageFormat {
    /** "HRSN". */
    private static final int MAGIC = 0x4852534e;

    private static final int VERSION = 1;

    /** Each is stored as its place here. */
    private static final List<Liveness> LIVENESS = List.of(Liveness.ALIVE, Liveness.STOPPING, Liveness.DEAD);

    private static final List<Standing.Drain> DRAINS =
            List.of(Standing.Drain.NONE, Standing.Drain.OPERATOR, Standing.Drain.DISK_ERRORS);
    private static final List<Departure.Reason> REASONS = List.of(
            Departure.Reason.REMOVED, Departure.Reason.FORGOTTEN, Departure.Reason.REPLACED, Departure.Reason.SHUT_OUT);

    private record Member(ClusterNode node, Standing standing) {}

    private ImageFormat() {}

    public static byte[] encode(ClusterImage image) {
        Encoder fields = new Encoder(MAGIC, VERSION)
                .string(image.clusterId())
                .string(image.clusterName())
                .int32(image.formatLevel())
                .strings(image.settings().given())
                .int64(image.nextProducerId())
                .int32(image.nextNodeId())
                .list(image.nodes(), (out, node) -> {
                    writeNode(out, node);
                    writeStanding(out, image.standing(node.id()));
                })
                .list(image.departures(), ImageFormat::writeDeparture)
                .list(image.topics(), ImageFormat::writeTopic)
                .list(image.views().all(), ViewForms::write)
                .list(image.deletedTopicIds(), Encoder::uuid)
                .list(image.groups().all(), GroupForms::write)
                .list(image.flowRules().all(), FlowForms::write);
        QuotaForms.writeAll(fields, image.quotas());
        LoginForms.write(fields, image.logins());
        fields.list(image.acls().all(), AclForms::write);
        AuditForms.writeLog(fields, image.audit());
        return fields.finish();
    }

    public static ClusterImage decode(byte[] bytes) throws FormatException {
        return Decoder.decode(bytes, MAGIC, VERSION, ImageFormat::readImage);
    }

    private static ClusterImage readImage(Decoder in) throws FormatException {
        ClusterImage image = ClusterImage.unpopulated(in.string(), in.string(), readFormatLevel(in))
                .withSettings(in.strings())
                .withNextProducerId(in.int64())
                .withNextNodeId(in.int32());
        for (Member member : in.list(each -> new Member(readNode(each), readStanding(each)))) {
            image = image.withNode(member.node()).withStanding(member.node().id(), member.standing());
        }
        for (Departure departure : in.list(ImageFormat::readDeparture)) {
            image = image.withDeparture(departure);
        }
        for (Topic topic : in.list(ImageFormat::readTopic)) {
            image = image.withTopic(topic);
        }
        for (View view : in.list(ViewForms::read)) {
            image = image.withView(view);
        }
        for (Uuid deleted : in.list(Decoder::uuid)) {
            image = image.withTopicDeleted(deleted);
        }
        for (GroupControls group : in.list(GroupForms::read)) {
            image = image.withGroup(group);
        }
        return image.withFlowRules(new FlowRules(in.list(FlowForms::read)))
                .withQuotas(QuotaForms.readAll(in))
                .withLogins(LoginForms.read(in))
                .withAcls(AclTable.EMPTY.with(in.list(AclForms::read)))
                .withAudit(AuditForms.readLog(in));
    }

    static int readFormatLevel(Decoder in) throws FormatException {
        int level = in.int32();
        int highest = FormatLevels.SUPPORTED.highest();
        if (level > highest) {
            throw FormatException.newer("format level " + level + "; this one supports up to " + highest);
        }
        return level;
    }

    public static void writeNode(Encoder out, ClusterNode node) {
        out.int32(node.id()).int64(node.epoch()).uuid(node.directoryId());
        writePlace(out, node.rack(), node.addresses());
        out.int32(node.formatLevels().lowest()).int32(node.formatLevels().highest());
        out.int64(node.incarnation()).int64(node.run().startedAtMs());
        out.int32(LIVENESS.indexOf(node.liveness())).bool(node.run().retired());
    }

    public static ClusterNode readNode(Decoder in) throws FormatException {
        return new ClusterNode(
                in.int32(),
                in.int64(),
                in.uuid(),
                readRack(in),
                readAddresses(in),
                new FormatLevels(in.int32(), in.int32()),
                new ClusterNode.Run(in.int64(), in.int64(), in.oneOf(LIVENESS), in.bool()));
    }

    /** What {@link #readRack} and then {@link #readAddresses} read. */
    public static void writePlace(Encoder out, @Nullable String rack, NodeAddresses addresses) {
        writeRack(out, rack);
        out.map(addresses.clients(), ImageFormat::writeEndpoint);
        writeEndpoint(out, addresses.peer());
        writeEndpoint(out, addresses.raft());
    }

    private static void writeRack(Encoder out, @Nullable String rack) {
        out.bool(rack != null);
        if (rack != null) {
            out.string(rack);
        }
    }

    public static @Nullable String readRack(Decoder in) throws FormatException {
        return in.bool() ? in.string() : null;
    }

    public static NodeAddresses readAddresses(Decoder in) throws FormatException {
        return new NodeAddresses(in.map(ImageFormat::readEndpoint), readEndpoint(in), readEndpoint(in));
    }

    private static void writeStanding(Encoder out, Standing standing) {
        out.int32(DRAINS.indexOf(standing.drain())).bool(standing.leaving()).bool(standing.healing());
        out.int32(standing.successor()).int64(standing.lastSeenAtMs()).bool(standing.nearlyFull());
    }

    private static Standing readStanding(Decoder in) throws FormatException {
        return new Standing(in.oneOf(DRAINS), in.bool(), in.bool(), in.int32(), in.int64(), in.bool());
    }

    public static void writeDeparture(Encoder out, Departure departure) {
        out.int32(departure.nodeId()).uuid(departure.directoryId());
        out.int32(REASONS.indexOf(departure.reason())).int64(departure.atMs());
        writeRack(out, departure.rack());
        out.list(departure.addresses(), ImageFormat::writeEndpoint);
    }

    public static Departure readDeparture(Decoder in) throws FormatException {
        return new Departure(
                in.int32(), in.uuid(), in.oneOf(REASONS), in.int64(), readRack(in), in.list(ImageFormat::readEndpoint));
    }

    public static void writeEndpoint(Encoder out, Endpoint endpoint) {
        out.string(endpoint.host()).int32(endpoint.port());
    }

    public static Endpoint readEndpoint(Decoder in) throws FormatException {
        return new Endpoint(in.string(), in.int32());
    }

    private static void writeTopic(Encoder out, Topic topic) {
        out.uuid(topic.id())
                .string(topic.name())
                .bool(topic.internal())
                .bool(topic.elastic())
                .bool(topic.everPageCache());
        out.strings(topic.overrides()).list(topic.partitions(), ImageFormat::writePartition);
    }

    private static Topic readTopic(Decoder in) throws FormatException {
        return new Topic(
                in.uuid(),
                in.string(),
                in.bool(),
                in.bool(),
                in.bool(),
                in.strings(),
                in.list(ImageFormat::readPartition));
    }

    private static void writePartition(Encoder out, PartitionState partition) {
        out.ints(partition.replicas()).ints(partition.inSync()).ints(partition.eligible());
        out.ints(partition.unverified()).ints(partition.lastMembers());
        out.int32(partition.minInSync()).int32(partition.leader());
        out.int32(partition.leaderEpoch()).int32(partition.partitionEpoch());
        Assignment assignment = partition.assignment();
        out.int32(assignment.wantedReplicas()).bool(assignment.manual());
        out.ints(assignment.target()).ints(assignment.adding());
    }

    private static PartitionState readPartition(Decoder in) throws FormatException {
        return new PartitionState(
                in.ints(),
                in.ints(),
                in.ints(),
                in.ints(),
                in.ints(),
                in.int32(),
                new PartitionState.Leadership(in.int32(), in.int32()),
                in.int32(),
                new Assignment(in.int32(), in.bool(), in.ints(), in.ints()));
    }
}
