package dev.headrace.server.report;

import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.SettingsAdmin;
import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.Text;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sets and unsets cluster-wide settings over HTTP, all or none. */
public final class SettingChanges implements Route.Resource {
    /** The request, and with nothing left out the reply. */
    record Change(
            @Nullable Map<String, String> set, @Nullable List<String> unset, boolean dryRun) {}

    private final Catalogue nodeCatalogue;

    SettingChanges(Catalogue nodeCatalogue) {
        this.nodeCatalogue = nodeCatalogue;
    }

    @Override
    public CompletableFuture<Reply> answer(Request request) {
        Change change = request.body(Change.class);
        Auditor by = request.auditor(change.dryRun());
        Map<String, String> set = Objects.requireNonNullElse(change.set(), Map.of());
        List<String> unset = Objects.requireNonNullElse(change.unset(), List.of());
        List<SettingEdit> edits = edits(set, unset);
        edits.forEach(edit -> edit.requireNotIn(nodeCatalogue));
        checkUnset(edits, ClusterSettings.CATALOGUE);
        return SettingsAdmin.alterCluster(edits, SettingsAdmin.Others.KEEP, by).thenApply(outcome -> {
            outcome.require();
            return Reply.json(new Change(set, unset, change.dryRun()));
        });
    }

    /** What the fields {@code set} and {@code unset} of a body ask for. */
    public static List<SettingEdit> edits(@Nullable Map<String, String> set, @Nullable List<String> unset) {
        Map<String, String> values = Objects.requireNonNullElse(set, Map.of());
        List<SettingEdit> edits = new ArrayList<>();
        values.forEach((name, value) -> edits.add(SettingEdit.set(name, value)));
        for (String name : Objects.requireNonNullElse(unset, List.<String>of())) {
            if (values.containsKey(name)) {
                throw Problem.badRequest(Text.quote(name) + " is both set and unset. Choose one.");
            }
            edits.add(new SettingEdit(name, SettingEdit.Operation.UNSET, null));
        }
        if (edits.isEmpty()) {
            throw Problem.badRequest("There is nothing to change. Give the field 'set' or 'unset'.");
        }
        return edits;
    }

    /** Kafka's protocol passes over a misspelled name here, which leaves the real setting in force. */
    public static void checkUnset(List<SettingEdit> edits, Catalogue catalogue) {
        edits.stream()
                .filter(edit -> edit.operation() == SettingEdit.Operation.UNSET)
                .forEach(edit -> catalogue.require(edit.name()));
    }
}
