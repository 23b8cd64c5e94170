package dev.headrace.server.topics;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.controller.LeastLoadedPlacement;
import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.SettingsAdmin;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.TopicRequest;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Permission;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import dev.headrace.server.report.SettingChanges;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.ResourceType;

/** The routes that show and change topics, and the permission that each needs. Any thread may call it. */
public record TopicApi(Serving<TopicViews> views) {
    private static final String TOPICS = Route.API + "/topics";
    public static final String TOPIC = TOPICS + "/{topic}";

    public List<Route> routes() {
        return List.of(
                Route.get(
                                TOPICS,
                                Permission.onEach(AclOperation.DESCRIBE, ResourceType.TOPIC),
                                "The topics and views",
                                request -> views.get().list(request.rights()).thenApply(Reply::json))
                        .giving(TopicCalls.Listing.class),
                Route.change(
                                HttpMethod.POST,
                                TOPICS,
                                Permission.onEach(AclOperation.CREATE, ResourceType.TOPIC),
                                TopicAdmin.CREATE,
                                "Create a topic",
                                this::create)
                        .shaped(TopicCalls.Create.class, TopicCalls.Changed.class),
                Route.get(
                                TOPIC,
                                Permission.onTopic(AclOperation.DESCRIBE),
                                "A topic's partitions, replicas and sizes",
                                request -> views.get()
                                        .describe(request.argument("topic"), request.rights())
                                        .thenApply(Reply::json))
                        .giving(TopicCalls.Detail.class),
                Route.change(
                                HttpMethod.DELETE,
                                TOPIC,
                                Permission.onTopic(AclOperation.DELETE),
                                TopicAdmin.DELETE,
                                "Delete a topic and its records",
                                this::delete)
                        .withQuery("id", "dryRun", "cluster")
                        .giving(TopicCalls.Changed.class),
                Route.get(
                                TOPIC + "/settings",
                                Permission.onTopic(AclOperation.DESCRIBE_CONFIGS),
                                "A topic's settings and their sources",
                                request ->
                                        completedFuture(Reply.json(views.get().settings(request.argument("topic")))))
                        .giving(TopicCalls.SettingsInForce.class),
                Route.change(
                                HttpMethod.POST,
                                TOPIC + "/settings",
                                Permission.onTopic(AclOperation.ALTER_CONFIGS),
                                SettingsAdmin.ALTER_TOPIC,
                                "Set and unset a topic's settings",
                                TopicApi::alter)
                        .shaped(TopicCalls.Alter.class, TopicCalls.Changed.class),
                Route.change(
                                HttpMethod.POST,
                                TOPIC + "/partitions",
                                Permission.onTopic(AclOperation.ALTER),
                                TopicAdmin.GROW,
                                "Add partitions to a topic",
                                this::grow)
                        .shaped(TopicCalls.Grow.class, TopicCalls.Changed.class));
    }

    private CompletableFuture<Reply> create(Request request) {
        TopicCalls.Create body = request.body(TopicCalls.Create.class);
        Refusal refusal = request.rights().refusalToCreate(body.name(), List.of());
        if (refusal != null) {
            throw request.auditor(false).refused(new Deed(TopicAdmin.CREATE, body.name(), ""), refusal);
        }
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        TopicRequest wanted = body.asRequest();
        if (ViewAdmin.asksForView(wanted)) {
            throw Problem.badRequest(
                    "These settings are those of a view. Create it with POST " + Route.API + "/views.");
        }
        return admin().create(List.of(wanted), by).thenApply(creations -> {
            creations.get(0).outcome().require();
            Topic topic = requireNonNull(creations.get(0).topic());
            return changed(topic, topic.partitions().size(), by);
        });
    }

    private CompletableFuture<Reply> delete(Request request) {
        Auditor by = request.auditor(request.queryFlag("dryRun"), request.query("cluster"));
        Topic topic = TopicAdmin.existingOrView(by.image(), request.argument("topic"));
        String id = request.query("id");
        if (id != null && !id.equals(topic.id().toString())) {
            throw new Refusal(
                    Errors.UNKNOWN_TOPIC_ID,
                    "The topic " + Text.quote(topic.name())
                            + " has another id, so it was created anew. Look at it again.");
        }
        return admin().delete(List.of(topic.id()), by).thenApply(outcomes -> {
            outcomes.get(0).require();
            return changed(topic, topic.partitions().size(), by);
        });
    }

    private static CompletableFuture<Reply> alter(Request request) {
        TopicCalls.Alter body = request.body(TopicCalls.Alter.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        Topic topic = TopicAdmin.existing(by.image(), request.argument("topic"));
        List<SettingEdit> edits = SettingChanges.edits(body.set(), body.unset());
        SettingChanges.checkUnset(edits, TopicSettings.CATALOGUE);
        return SettingsAdmin.alterTopic(topic.name(), edits, SettingsAdmin.Others.KEEP, by)
                .thenApply(outcome -> {
                    outcome.require();
                    return changed(topic, topic.partitions().size(), by);
                });
    }

    private CompletableFuture<Reply> grow(Request request) {
        TopicCalls.Grow body = request.body(TopicCalls.Grow.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        Topic topic = TopicAdmin.existing(by.image(), request.argument("topic"));
        return admin().grow(topic.name(), body.total(), null, by).thenApply(outcome -> {
            outcome.require();
            return changed(topic, body.total(), by);
        });
    }

    private TopicAdmin admin() {
        return new TopicAdmin(views.get().here().cluster(), new LeastLoadedPlacement(), Uuid::randomUuid);
    }

    private static Reply changed(Topic topic, int partitions, Auditor by) {
        return Reply.json(new TopicCalls.Changed(topic.name(), topic.id().toString(), partitions, by.isDryRun()));
    }
}
