package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.balance.Pin;
import dev.headrace.cluster.command.AlterClusterSettings;
import dev.headrace.cluster.command.AlterTopicSettings;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.GroupConfigs;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.protocol.Refusal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Changes settings. All the edits of one call take effect, or none. Any thread may call it, and nothing blocks. */
public final class SettingsAdmin {
    /** What becomes of the values that the edits do not mention. */
    public enum Others {
        KEEP,
        UNSET
    }

    public static final String ALTER_TOPIC = "topic.alter";
    public static final String ALTER_GROUP = "group.alter";
    public static final String ALTER_CLUSTER = "cluster.alter";

    private SettingsAdmin() {}

    public static CompletableFuture<Outcome> alterTopic(
            String name, List<SettingEdit> edits, Others others, Auditor by) {
        var deed = new Deed(ALTER_TOPIC, name, describe(edits, TopicSettings.CATALOGUE, others));
        return by.carryOut(deed, image -> decideTopic(image, name, edits, others));
    }

    public static CompletableFuture<Outcome> alterGroup(
            String groupId, List<SettingEdit> edits, Others others, Auditor by) {
        var deed = new Deed(ALTER_GROUP, groupId, describe(edits, GroupConfigs.CATALOGUE, others));
        return GroupAdmin.alter(groupId, deed, by, (group, image) -> {
            Settings cluster = image.settings();
            Map<String, String> after = SettingEdit.applyAll(
                    edits,
                    GroupConfigs.CATALOGUE,
                    cluster.forGroup(others == Others.UNSET ? Map.of() : group.overrides()));
            GroupConfigs.checkTogether(cluster.forGroup(after), cluster);
            return group.withOverrides(after);
        });
    }

    public static CompletableFuture<Outcome> alterCluster(List<SettingEdit> edits, Others others, Auditor by) {
        var deed = new Deed(ALTER_CLUSTER, "", describe(edits, ClusterSettings.CATALOGUE, others));
        return by.carryOut(deed, image -> decideCluster(image, edits, others, by));
    }

    private static String describe(List<SettingEdit> edits, Catalogue catalogue, Others others) {
        String described = SettingEdit.describe(edits, catalogue);
        if (others == Others.KEEP) {
            return described;
        }
        return edits.isEmpty() ? "unset all" : "unset all but " + described;
    }

    private static AlterTopicSettings decideTopic(
            ClusterImage image, String name, List<SettingEdit> edits, Others others) {
        TopicNames.check(name);
        View view = image.views().find(name);
        if (view != null) {
            throw ViewAdmin.readOnly(view, image);
        }
        // Kafka reports a bad setting before a missing topic.
        Topic found = image.topic(name);
        Map<String, String> kept = (found == null || others == Others.UNSET) ? Map.of() : found.overrides();
        Map<String, String> after = SettingEdit.applyAll(
                edits, TopicSettings.CATALOGUE, image.settings().forTopic(kept, 1));
        TopicSettings.checkTogether(image.settings().forTopic(after, 1));
        Topic topic = TopicAdmin.existing(image, name);
        Pin pin = Pin.of(image.settings().forTopic(after, 1));
        // A rack that has since lost its nodes must not stand in the way of other changes.
        if (!pin.equals(Pin.of(image.settingsOf(topic)))) {
            pin.checkCanHold(topic.replicationFactor(), image);
        }
        return new AlterTopicSettings(topic.id(), topic.overrides(), after);
    }

    private static AlterClusterSettings decideCluster(
            ClusterImage image, List<SettingEdit> edits, Others others, Auditor by) {
        Settings before = image.settings();
        Map<String, String> kept = new TreeMap<>(before.given());
        if (others == Others.UNSET) {
            kept.keySet().removeIf(name -> !isFixed(ClusterSettings.CATALOGUE.find(name)));
        }
        Settings after =
                Settings.ofCluster(SettingEdit.applyAll(edits, ClusterSettings.CATALOGUE, Settings.ofCluster(kept)));
        for (Setting<?> setting : ClusterSettings.CATALOGUE.all()) {
            if (isFixed(setting) && !before.text(setting).equals(after.text(setting))) {
                throw new Refusal(
                        Errors.INVALID_CONFIG,
                        setting.name() + " was fixed at " + before.text(setting) + " when the cluster was formed");
            }
        }
        if (!before.get(ClusterSettings.SUPER_USERS).equals(after.get(ClusterSettings.SUPER_USERS))
                && image.logins().required()
                && !Rights.isSuperUser(image, by.principal())) {
            throw new Refusal(
                    Errors.CLUSTER_AUTHORIZATION_FAILED, "Only a super user, such as admin, can change super.users");
        }
        ClusterSettings.checkTogether(after);
        for (Topic topic : image.topics()) {
            checkStillConsistent(topic, after);
        }
        return new AlterClusterSettings(before.given(), after.given());
    }

    private static void checkStillConsistent(Topic topic, Settings clusterWide) {
        try {
            TopicSettings.checkTogether(clusterWide.forTopic(topic.overrides(), topic.replicationFactor()));
        } catch (Refusal refusal) {
            throw new Refusal(refusal.error(), "For the topic " + topic.name() + ", " + refusal.getMessage());
        }
    }

    private static boolean isFixed(@Nullable Setting<?> setting) {
        return setting != null && setting.effect() == Setting.Effect.FIXED_AT_FORMING;
    }
}
