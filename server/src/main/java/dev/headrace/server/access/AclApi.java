package dev.headrace.server.access;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.AclTable;
import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.acl.AclAdmin;
import dev.headrace.cluster.acl.AclChecks;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.server.api.Permission;
import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Reply;
import dev.headrace.server.http.Request;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** The routes that show and change ACLs, and the permission that each needs. Any thread may call it. */
public record AclApi(Serving<Cluster> cluster) {
    private static final String ACLS = Route.API + "/acls";

    /** A cluster that asks for no login has none. */
    public record Listing(boolean loginsRequired, List<Acl> acls) {}

    /** All are added or deleted, or none. */
    public record Batch(
            List<Acl> acls, boolean dryRun, @Nullable String cluster) {
        public Batch {
            if (acls.isEmpty()) {
                throw Problem.badRequest("The field 'acls' is empty. Give at least one.")
                        .with("field", "acls");
            }
        }
    }

    /** Without those that were there already, or were not there to delete. */
    public record Changed(List<Acl> acls, boolean dryRun) {}

    public List<Route> routes() {
        Permission alter = Permission.onCluster(AclOperation.ALTER);
        return List.of(
                Route.get(ACLS, Permission.onCluster(AclOperation.DESCRIBE), "The ACLs", request -> list())
                        .giving(Listing.class),
                Route.change(HttpMethod.POST, ACLS, alter, AclAdmin.ADD, "Add ACLs", AclApi::add)
                        .shaped(Batch.class, Changed.class),
                Route.change(
                                HttpMethod.POST,
                                ACLS + "/delete",
                                alter,
                                AclAdmin.DELETE,
                                "Delete exactly these ACLs",
                                AclApi::delete)
                        .shaped(Batch.class, Changed.class));
    }

    private CompletableFuture<Reply> list() {
        ClusterImage image = cluster.get().image();
        return completedFuture(Reply.json(new Listing(
                image.logins().required(),
                image.acls().all().stream().map(Acl::of).toList())));
    }

    private static CompletableFuture<Reply> add(Request request) {
        Batch body = request.body(Batch.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        List<AclBinding> acls =
                body.acls().stream().distinct().map(Acl::asBinding).toList();
        // An allowance must not go in without the denial that was meant to limit it.
        acls.forEach(AclChecks::check);
        AclTable before = by.image().acls();
        return AclAdmin.create(acls, by).thenApply(outcomes -> {
            outcomes.forEach(Outcome::require);
            return changed(acls.stream().filter(acl -> !before.has(acl)), by);
        });
    }

    private static CompletableFuture<Reply> delete(Request request) {
        Batch body = request.body(Batch.class);
        Auditor by = request.auditor(body.dryRun(), body.cluster());
        return AclAdmin.delete(
                        body.acls().stream()
                                .distinct()
                                .map(acl -> acl.asBinding().toFilter())
                                .toList(),
                        by)
                .thenApply(deletion -> {
                    deletion.outcome().require();
                    return changed(deletion.matches().stream().flatMap(List::stream), by);
                });
    }

    private static Reply changed(Stream<AclBinding> acls, Auditor by) {
        return Reply.json(new Changed(acls.map(Acl::of).toList(), by.isDryRun()));
    }
}
