package dev.headrace.cluster.format;

import dev.headrace.cluster.Command;
import dev.headrace.cluster.command.AddPartitions;
import dev.headrace.cluster.command.AllocateProducerIds;
import dev.headrace.cluster.command.AlterClusterSettings;
import dev.headrace.cluster.command.AlterTopicSettings;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.DeleteTopics;
import dev.headrace.cluster.command.FormCluster;
import dev.headrace.cluster.command.GiveUpLeaderships;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.command.RegisterNode;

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

    private CommandFormat() {}

    public static byte[] encode(Command<?> command) {
        var out = new Encoder(MAGIC, VERSION);
        if (command instanceof FormCluster form) {
            out.int32(FORM_CLUSTER).string(form.clusterId()).string(form.clusterName());
            out.int32(form.formatLevel()).strings(form.settings());
            out.list(form.founders(), ImageFormat::writeNode).list(form.internalTopics(), CommandFormat::writeTopic);
        } else if (command instanceof RegisterNode register) {
            ImageFormat.writeNode(out.int32(REGISTER_NODE), register.node());
        } else if (command instanceof GiveUpLeaderships giveUp) {
            out.int32(GIVE_UP_LEADERSHIPS).int32(giveUp.nodeId()).int64(giveUp.nodeEpoch());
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
            case REGISTER_NODE -> new RegisterNode(ImageFormat.readNode(in));
            case GIVE_UP_LEADERSHIPS -> new GiveUpLeaderships(in.int32(), in.int64());
            case CREATE_TOPICS -> new CreateTopics(in.list(CommandFormat::readTopic), in.int32());
            case DELETE_TOPICS -> new DeleteTopics(in.list(Decoder::uuid));
            case ADD_PARTITIONS -> new AddPartitions(in.uuid(), in.int32(), in.list(Decoder::ints), in.int32());
            case ALTER_TOPIC_SETTINGS -> new AlterTopicSettings(in.uuid(), in.strings(), in.strings());
            case ALTER_CLUSTER_SETTINGS -> new AlterClusterSettings(in.strings(), in.strings());
            case ALLOCATE_PRODUCER_IDS -> new AllocateProducerIds(in.int32());
            default -> throw FormatException.newer("command " + tag + " is unknown to this one");
        };
    }

    private static void writeTopic(Encoder out, NewTopic topic) {
        out.uuid(topic.id()).string(topic.name()).bool(topic.internal()).bool(topic.elastic());
        out.strings(topic.overrides()).list(topic.replicas(), Encoder::ints);
    }

    private static NewTopic readTopic(Decoder in) throws FormatException {
        return new NewTopic(in.uuid(), in.string(), in.bool(), in.bool(), in.strings(), in.list(Decoder::ints));
    }
}
