package dev.headrace.server.views;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.View;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Permission;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import dev.headrace.server.views.ViewCalls.Changed;
import dev.headrace.server.views.ViewCalls.Described;
import dev.headrace.server.views.ViewCalls.Listing;
import io.netty.handler.codec.http.HttpMethod;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.ResourceType;

/** The routes that create, show and delete views, and the permission that each needs. Any thread may call it. */
public record ViewApi(Serving<Parts> parts) {
    private static final String VIEWS = Route.API + "/views";
    private static final String VIEW = VIEWS + "/{view}";

    public record Parts(Cluster cluster, ViewAdmin admin) {}

    public List<Route> routes() {
        Permission describe = Permission.onTopic(AclOperation.DESCRIBE_CONFIGS);
        return List.of(
                Route.get(
                                VIEWS,
                                Permission.onEach(AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC),
                                "The views",
                                this::list)
                        .withQuery("source")
                        .giving(Listing.class),
                Route.change(
                                HttpMethod.POST,
                                VIEWS,
                                Permission.onEach(AclOperation.CREATE, ResourceType.TOPIC),
                                ViewAdmin.CREATE,
                                "Create a view",
                                this::create)
                        .shaped(ViewCalls.Create.class, Changed.class),
                Route.get(VIEW, describe, "One view", this::describe).giving(Described.class),
                Route.change(
                                HttpMethod.DELETE,
                                VIEW,
                                Permission.onTopic(AclOperation.DELETE),
                                ViewAdmin.DELETE,
                                "Delete a view; its source keeps the records",
                                this::delete)
                        .withQuery("id", "dryRun", "cluster")
                        .giving(Changed.class));
    }

    private CompletableFuture<Reply> list(Request request) {
        ClusterImage image = parts.get().cluster().image();
        String source = request.query("source");
        Rights rights = request.rights();
        if (source != null) {
            rights.require(AclOperation.DESCRIBE, ResourceType.TOPIC, source);
        }
        Collection<View> views = source == null
                ? image.views().all()
                : image.views().of(TopicAdmin.existingOrView(image, source).id());
        return completedFuture(Reply.json(new Listing(views.stream()
                .filter(view -> rights.onTopic(AclOperation.DESCRIBE_CONFIGS, view.name()))
                .map(view -> Described.of(view, image))
                .toList())));
    }

    private CompletableFuture<Reply> describe(Request request) {
        ClusterImage image = parts.get().cluster().image();
        return completedFuture(Reply.json(Described.of(named(request, image), image)));
    }

    private CompletableFuture<Reply> create(Request request) {
        ViewCalls.Create body = request.body(ViewCalls.Create.class);
        Refusal refusal = request.rights().refusalToCreate(body.name(), List.of(body.source()));
        if (refusal != null) {
            throw request.auditor(false).refused(new Deed(ViewAdmin.CREATE, body.name(), ""), refusal);
        }
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        return parts.get().admin().create(List.of(body.asTopic()), by).thenApply(creations -> {
            ViewAdmin.Creation creation = creations.get(0);
            creation.outcome().require();
            Described view = Described.of(Objects.requireNonNull(creation.view()), creation.plannedOn());
            return Reply.json(new Changed(view, by.isDryRun()));
        });
    }

    private CompletableFuture<Reply> delete(Request request) {
        ClusterImage image = parts.get().cluster().image();
        Auditor by = request.auditor(request.queryFlag("dryRun"), request.query("cluster"));
        View view = named(request, image);
        String id = request.query("id");
        if (id != null && !id.equals(view.id().toString())) {
            throw new Refusal(
                    Errors.UNKNOWN_TOPIC_ID,
                    "The view " + Text.quote(view.name())
                            + " has another id, so it was created anew. Look at it again.");
        }
        TopicAdmin.deletionAllowed(image).require();
        return ViewAdmin.delete(view, by).thenApply(outcome -> {
            outcome.require();
            return Reply.json(new Changed(Described.of(view, image), by.isDryRun()));
        });
    }

    private static View named(Request request, ClusterImage image) {
        String name = request.argument("view");
        View view = image.views().find(name);
        if (view == null) {
            throw new Refusal(
                    Errors.UNKNOWN_TOPIC_OR_PARTITION,
                    image.topic(name) == null
                            ? "There is no view " + Text.quote(name) + ". See 'headrace view list'."
                            : Text.quote(name)
                                    + " is a topic that stores records, not a view. See 'headrace view list'.");
        }
        return view;
    }
}
