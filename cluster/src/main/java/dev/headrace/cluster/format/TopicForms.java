package dev.headrace.cluster.format;

import dev.headrace.cluster.command.AddPartitions;
import dev.headrace.cluster.command.AlterTopicSettings;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.command.DeleteTopics;
import dev.headrace.cluster.command.NewTopic;
import java.util.List;

/** The stored forms of the commands that create, change and delete topics. */
final class TopicForms {
    static final List<Form<?>> ALL = List.of(
            new Form<>(
                    200,
                    CreateTopics.class,
                    (out, create) ->
                            out.list(create.topics(), TopicForms::writeTopic).int32(create.maxPartitions()),
                    in -> new CreateTopics(in.list(TopicForms::readTopic), in.int32())),
            new Form<>(
                    201,
                    DeleteTopics.class,
                    (out, delete) -> out.list(delete.topicIds(), Encoder::uuid),
                    in -> new DeleteTopics(in.list(Decoder::uuid))),
            new Form<>(
                    202,
                    AddPartitions.class,
                    (out, add) -> out.uuid(add.topicId())
                            .int32(add.firstIndex())
                            .list(add.replicas(), Encoder::ints)
                            .int32(add.maxPartitions())
                            .bool(add.manual()),
                    in -> new AddPartitions(in.uuid(), in.int32(), in.list(Decoder::ints), in.int32(), in.bool())),
            new Form<>(
                    203,
                    AlterTopicSettings.class,
                    (out, alter) ->
                            out.uuid(alter.topicId()).strings(alter.before()).strings(alter.after()),
                    in -> new AlterTopicSettings(in.uuid(), in.strings(), in.strings())));

    private TopicForms() {}

    static void writeTopic(Encoder out, NewTopic topic) {
        out.uuid(topic.id()).string(topic.name()).bool(topic.internal()).bool(topic.elastic());
        out.strings(topic.overrides()).list(topic.replicas(), Encoder::ints).bool(topic.manual());
    }

    static NewTopic readTopic(Decoder in) throws FormatException {
        return new NewTopic(
                in.uuid(), in.string(), in.bool(), in.bool(), in.strings(), in.list(Decoder::ints), in.bool());
    }
}
