package dev.headrace.server.api.admin;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.SettingsAdmin;
import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.Errors;

/** What AlterConfigs and IncrementalAlterConfigs share. Each resource is changed as a whole or not at all. */
final class Alterations {
    /** A topic, a group or a broker, as a request names it. */
    record Resource(byte type, String name) {
        Deed deed() {
            String action = switch (ConfigResource.Type.forId(type)) {
                case TOPIC -> SettingsAdmin.ALTER_TOPIC;
                case GROUP -> SettingsAdmin.ALTER_GROUP;
                default -> SettingsAdmin.ALTER_CLUSTER;
            };
            return new Deed(action, name, "");
        }
    }

    /** The edits to one resource; reading them may throw a {@link Refusal}. */
    record Alteration(Resource resource, Supplier<List<SettingEdit>> edits) {}

    /** What became of one alteration. */
    record Altered(Resource resource, Outcome outcome) {}

    /** kafka-reassign-partitions deletes these from every broker when it verifies or cancels. They are never set. */
    private static final Set<String> KAFKA_THROTTLES = Set.of(
            "leader.replication.throttled.rate",
            "follower.replication.throttled.rate",
            "replica.alter.log.dirs.io.max.bytes.per.second");

    private final Catalogue nodeCatalogue;

    Alterations(Catalogue nodeCatalogue) {
        this.nodeCatalogue = nodeCatalogue;
    }

    CompletableFuture<List<Altered>> apply(List<Alteration> alterations, SettingsAdmin.Others others, Auditor by) {
        Set<Resource> repeated = RequestItems.repeated(alterations, Alteration::resource);
        return RequestItems.each(alterations, alteration -> {
            Resource resource = alteration.resource();
            Function<Outcome, Altered> altered = outcome -> new Altered(resource, outcome);
            try {
                if (repeated.contains(resource)) {
                    throw invalid("The request names this resource more than once");
                }
                return alter(resource, wellFormed(alteration.edits().get()), others, by)
                        .thenApply(altered);
            } catch (Refusal refusal) {
                return CompletableFuture.completedFuture(
                        altered.apply(Outcome.of(by.refused(resource.deed(), refusal))));
            }
        });
    }

    private CompletableFuture<Outcome> alter(
            Resource resource, List<SettingEdit> edits, SettingsAdmin.Others others, Auditor by) {
        if (resource.type() == ConfigResource.Type.TOPIC.id()) {
            if (resource.name().isEmpty()) {
                throw invalid(
                        "Name a topic; the defaults for all topics are settings of the broker with the empty name");
            }
            return SettingsAdmin.alterTopic(resource.name(), edits, others, by);
        }
        if (resource.type() == ConfigResource.Type.GROUP.id()) {
            return SettingsAdmin.alterGroup(resource.name(), edits, others, by);
        }
        if (resource.type() != ConfigResource.Type.BROKER.id()) {
            throw ConfigCodes.unsupportedResource(resource.type());
        }
        if (!edits.isEmpty() && edits.stream().allMatch(edit -> KAFKA_THROTTLES.contains(edit.name()))) {
            if (edits.stream().anyMatch(edit -> edit.operation() != SettingEdit.Operation.UNSET)) {
                throw invalid(
                        "Moves are throttled by the cluster-wide replica.catch.up.bytes.per.second; set that instead");
            }
            return CompletableFuture.completedFuture(Outcome.DONE);
        }
        edits.forEach(edit -> edit.requireNotIn(nodeCatalogue));
        if (!resource.name().isEmpty()) {
            throw invalid("Cluster-wide settings cannot be changed for one node; use the broker with the empty name"
                    + " (--entity-default in Kafka's tools)");
        }
        // Kafka reports a bad value for a topic as INVALID_CONFIG, but one for a broker as INVALID_REQUEST.
        return SettingsAdmin.alterCluster(edits, others, by)
                .thenApply(outcome -> outcome.error() == Errors.INVALID_CONFIG
                        ? new Outcome(Errors.INVALID_REQUEST, outcome.message())
                        : outcome);
    }

    private static List<SettingEdit> wellFormed(List<SettingEdit> edits) {
        Set<String> repeated = RequestItems.repeated(edits, SettingEdit::name);
        for (SettingEdit edit : edits) {
            if (repeated.contains(edit.name())) {
                throw invalid("The request names " + Text.quote(edit.name()) + " more than once");
            }
            if (edit.value() == null && edit.operation() != SettingEdit.Operation.UNSET) {
                throw invalid(Text.quote(edit.name()) + " has no value; give one, or delete the setting");
            }
        }
        return edits;
    }

    private static Refusal invalid(String message) {
        return new Refusal(Errors.INVALID_REQUEST, message);
    }
}
