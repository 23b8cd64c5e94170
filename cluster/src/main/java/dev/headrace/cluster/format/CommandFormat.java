package dev.headrace.cluster.format;

import dev.headrace.cluster.Command;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.command.AddPartitions;
import dev.headrace.cluster.command.AllocateProducerIds;
import dev.headrace.cluster.command.AlterClusterSettings;
import dev.headrace.cluster.command.AlterTopicSettings;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.DeleteTopics;
import dev.headrace.cluster.command.ElectLeaders;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.command.GiveUpLeaderships;
import dev.headrace.cluster.command.HandOver;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.MarkReturned;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.command.RegisterNode;
import dev.headrace.cluster.command.ReportDamage;
import java.util.List;

/** A command, as the Raft log holds it: a tag, then its fields. A tag is never reused or given another meaning. */
public final class CommandFormat {
    /** "HRCM". */
    private static final int MAGIC = 0x4852434d;

    private static final int VERSION = 1;

    private static final int FORM_CLUSTER = 1;
    private static final int REGISTER_NODE = 2;
    private static final int GIVE_UP_LEADERSHIPS = 3;
    private static final int CREATE_TOPICS = 4;
    private static final int DELETE_TOPICS = 5;
    private static final int ADD_PARTITIONS = 6;
    private static final int ALTER_TOPIC_SETTINGS = 7;
    private static final int ALTER_CLUSTER_SETTINGS = 8;
    private static final int ALLOCATE_PRODUCER_IDS = 9;
    private static final int MARK_DEAD = 10;
    private static final int MARK_RETURNED = 11;
    private static final int CHANGE_IN_SYNC = 12;
    private static final int HAND_OVER = 13;
    private static final int REPORT_DAMAGE = 14;
    private static final int ELECT_LEADERS = 15;

    /** Each is stored as its place here. */
    private static final List<ElectLeaders.Basis> BASES = List.of(
            ElectLeaders.Basis.PREFERRED,
            ElectLeaders.Basis.COMPARED,
            ElectLeaders.Basis.LAST_MEMBER,
            ElectLeaders.Basis.UNCLEAN);

    private CommandFormat() {}

    public static byte[] encode(Command<?> command) {
        var out = new Encoder(MAGIC, VERSION);
        if (command instanceof FormCluster form) {
            out.int32(FORM_CLUSTER).string(form.clusterId()).string(form.clusterName());
            out.int32(form.formatLevel()).strings(form.settings());
            out.list(form.founders(), ImageFormat::writeNode).list(form.internalTopics(), CommandFormat::writeTopic);
        } else if (command instanceof RegisterNode register) {
            ImageFormat.writeNode(out.int32(REGISTER_NODE), register.node());
            out.bool(register.cleanStop());
        } else if (command instanceof GiveUpLeaderships giveUp) {
            out.int32(GIVE_UP_LEADERSHIPS).int32(giveUp.nodeId()).int64(giveUp.incarnation());
        } else if (command instanceof CreateTopics create) {
            out.int32(CREATE_TOPICS)
                    .list(create.topics(), CommandFormat::writeTopic)
                    .int32(create.maxPartitions());
        } else if (command instanceof DeleteTopics delete) {
            out.int32(DELETE_TOPICS).list(delete.topicIds(), Encoder::uuid);
        } else if (command instanceof AddPartitions add) {
            out.int32(ADD_PARTITIONS).uuid(add.topicId()).int32(add.firstIndex());
            out.list(add.replicas(), Encoder::ints).int32(add.maxPartitions());
        } else if (command instanceof AlterTopicSettings alter) {
            out.int32(ALTER_TOPIC_SETTINGS).uuid(alter.topicId());
            out.strings(alter.before()).strings(alter.after());
        } else if (command instanceof AlterClusterSettings alter) {
            out.int32(ALTER_CLUSTER_SETTINGS).strings(alter.before()).strings(alter.after());
        } else if (command instanceof AllocateProducerIds allocate) {
            out.int32(ALLOCATE_PRODUCER_IDS).int32(allocate.count());
        } else if (command instanceof MarkDead dead) {
            out.int32(MARK_DEAD).int32(dead.nodeId()).int64(dead.nodeEpoch());
        } else if (command instanceof MarkReturned returned) {
            out.int32(MARK_RETURNED).int32(returned.nodeId()).int64(returned.nodeEpoch());
        } else if (command instanceof ChangeInSync change) {
            out.int32(CHANGE_IN_SYNC).list(change.changes(), CommandFormat::writeChange);
        } else if (command instanceof HandOver handOver) {
            out.int32(HAND_OVER).list(handOver.partitions(), CommandFormat::writeLed);
        } else if (command instanceof ReportDamage damage) {
            out.int32(REPORT_DAMAGE).int32(damage.nodeId()).int64(damage.incarnation());
            out.list(damage.partitions(), Encoder::partition);
        } else if (command instanceof ElectLeaders elect) {
            out.int32(ELECT_LEADERS).list(elect.elections(), CommandFormat::writeElection);
        } else {
            throw new IllegalArgumentException("No stored form is defined for " + command.getClass());
        }
        return out.finish();
    }

    public static Command<?> decode(byte[] bytes) throws FormatException {
        return Decoder.<Command<?>>decode(bytes, MAGIC, VERSION, CommandFormat::read);
    }

    private static Command<?> read(Decoder in) throws FormatException {
        int tag = in.int32();
        return switch (tag) {
            case FORM_CLUSTER ->
                new FormCluster(
                        in.string(),
                        in.string(),
                        ImageFormat.readFormatLevel(in),
                        in.strings(),
                        in.list(ImageFormat::readNode),
                        in.list(CommandFormat::readTopic));
            case REGISTER_NODE -> new RegisterNode(ImageFormat.readNode(in), in.bool());
            case GIVE_UP_LEADERSHIPS -> new GiveUpLeaderships(in.int32(), in.int64());
            case CREATE_TOPICS -> new CreateTopics(in.list(CommandFormat::readTopic), in.int32());
            case DELETE_TOPICS -> new DeleteTopics(in.list(Decoder::uuid));
            case ADD_PARTITIONS -> new AddPartitions(in.uuid(), in.int32(), in.list(Decoder::ints), in.int32());
            case ALTER_TOPIC_SETTINGS -> new AlterTopicSettings(in.uuid(), in.strings(), in.strings());
            case ALTER_CLUSTER_SETTINGS -> new AlterClusterSettings(in.strings(), in.strings());
            case ALLOCATE_PRODUCER_IDS -> new AllocateProducerIds(in.int32());
            case MARK_DEAD -> new MarkDead(in.int32(), in.int64());
            case MARK_RETURNED -> new MarkReturned(in.int32(), in.int64());
            case CHANGE_IN_SYNC -> new ChangeInSync(in.list(CommandFormat::readChange));
            case HAND_OVER -> new HandOver(in.list(CommandFormat::readLed));
            case REPORT_DAMAGE -> new ReportDamage(in.int32(), in.int64(), in.list(Decoder::partition));
            case ELECT_LEADERS -> new ElectLeaders(in.list(CommandFormat::readElection));
            default -> throw FormatException.newer("command " + tag + " is unknown to this one");
        };
    }

    private static void writeChange(Encoder out, ChangeInSync.Change change) {
        out.partition(change.partition()).int32(change.leaderEpoch()).int32(change.partitionEpoch());
        out.ints(change.inSync()).list(change.vouched(), CommandFormat::writeNodeEpoch);
    }

    private static ChangeInSync.Change readChange(Decoder in) throws FormatException {
        return new ChangeInSync.Change(
                in.partition(), in.int32(), in.int32(), in.ints(), in.list(CommandFormat::readNodeEpoch));
    }

    private static void writeLed(Encoder out, HandOver.Led led) {
        out.partition(led.partition()).int32(led.leaderEpoch()).int32(led.partitionEpoch());
    }

    private static HandOver.Led readLed(Decoder in) throws FormatException {
        return new HandOver.Led(in.partition(), in.int32(), in.int32());
    }

    private static void writeElection(Encoder out, ElectLeaders.Election election) {
        out.partition(election.partition()).int32(election.partitionEpoch()).int32(BASES.indexOf(election.basis()));
        out.int32(election.leader()).list(election.consulted(), CommandFormat::writeNodeEpoch);
    }

    private static ElectLeaders.Election readElection(Decoder in) throws FormatException {
        return new ElectLeaders.Election(
                in.partition(), in.int32(), in.oneOf(BASES), in.int32(), in.list(CommandFormat::readNodeEpoch));
    }

    private static void writeNodeEpoch(Encoder out, NodeEpoch node) {
        out.int32(node.nodeId()).int64(node.epoch());
    }

    private static NodeEpoch readNodeEpoch(Decoder in) throws FormatException {
        return new NodeEpoch(in.int32(), in.int64());
    }

    private static void writeTopic(Encoder out, NewTopic topic) {
        out.uuid(topic.id()).string(topic.name()).bool(topic.internal()).bool(topic.elastic());
        out.strings(topic.overrides()).list(topic.replicas(), Encoder::ints);
    }

    private static NewTopic readTopic(Decoder in) throws FormatException {
        return new NewTopic(in.uuid(), in.string(), in.bool(), in.bool(), in.strings(), in.list(Decoder::ints));
    }
}
