package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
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
    /** A topic or a broker, as a request names it. */
    record Resource(byte type, String name) {}

    /** The edits to one resource; reading them may throw a {@link Refusal}. */
    record Alteration(Resource resource, Supplier<List<SettingEdit>> edits) {}

    /** What became of one alteration. */
    record Altered(Resource resource, Outcome outcome) {}

    private final SettingsAdmin settings;
    private final Catalogue nodeCatalogue;

    Alterations(Cluster cluster, Catalogue nodeCatalogue) {
        this.settings = new SettingsAdmin(cluster);
        this.nodeCatalogue = nodeCatalogue;
    }

    CompletableFuture<List<Altered>> apply(List<Alteration> alterations, SettingsAdmin.Others others, boolean dryRun) {
        Set<Resource> repeated = RequestItems.repeated(alterations, Alteration::resource);
        return RequestItems.each(alterations, alteration -> {
            Resource resource = alteration.resource();
            Function<Outcome, Altered> altered = outcome -> new Altered(resource, outcome);
            try {
                if (repeated.contains(resource)) {
                    throw invalid("The request names this resource more than once");
                }
                return alter(resource, wellFormed(alteration.edits().get()), others, dryRun)
                        .thenApply(altered);
            } catch (Refusal refusal) {
                return CompletableFuture.completedFuture(altered.apply(Outcome.of(refusal)));
            }
        });
    }

    private CompletableFuture<Outcome> alter(
            Resource resource, List<SettingEdit> edits, SettingsAdmin.Others others, boolean dryRun) {
        if (resource.type() == ConfigResource.Type.TOPIC.id()) {
            if (resource.name().isEmpty()) {
                throw invalid(
                        "Name a topic; the defaults for all topics are settings of the broker with the empty name");
            }
            return settings.alterTopic(resource.name(), edits, others, dryRun);
        }
        if (resource.type() != ConfigResource.Type.BROKER.id()) {
            throw ConfigCodes.unsupportedResource(resource.type());
        }
        for (SettingEdit edit : edits) {
            if (nodeCatalogue.find(edit.name()) != null) {
                throw invalid(edit.name()
                        + " belongs to each node and cannot change while it runs; start the node with --set");
            }
        }
        if (!resource.name().isEmpty()) {
            throw invalid("Cluster-wide settings cannot be changed for one node; use the broker with the empty name"
                    + " (--entity-default in Kafka's tools)");
        }
        // Kafka reports a bad value for a topic as INVALID_CONFIG, but one for a broker as INVALID_REQUEST.
        return settings.alterCluster(edits, others, dryRun)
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
