package dev.headrace.cluster.format;

import dev.headrace.cluster.command.AllocateProducerIds;
import dev.headrace.cluster.command.AlterClusterSettings;
import dev.headrace.cluster.command.FormCluster;
import java.util.List;

/** The stored forms of the commands about the cluster as a whole. */
final class ClusterForms {
    static final List<Form<?>> ALL = List.of(
            new Form<>(
                    1,
                    FormCluster.class,
                    (out, form) -> out.string(form.clusterId())
                            .string(form.clusterName())
                            .int32(form.formatLevel())
                            .strings(form.settings())
                            .list(form.founders(), ImageFormat::writeNode)
                            .list(form.internalTopics(), TopicForms::writeTopic),
                    in -> new FormCluster(
                            in.string(),
                            in.string(),
                            ImageFormat.readFormatLevel(in),
                            in.strings(),
                            in.list(ImageFormat::readNode),
                            in.list(TopicForms::readTopic))),
            new Form<>(
                    2,
                    AlterClusterSettings.class,
                    (out, alter) -> out.strings(alter.before()).strings(alter.after()),
                    in -> new AlterClusterSettings(in.strings(), in.strings())),
            new Form<>(
                    3,
                    AllocateProducerIds.class,
                    (out, allocate) -> out.int32(allocate.count()),
                    in -> new AllocateProducerIds(in.int32())));

    private ClusterForms() {}
}
