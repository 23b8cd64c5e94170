package dev.headrace.server.api;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.frames.MalformedFrame;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.resource.ResourceType;

/** One request on its way past a {@link Guard}: the right that its API declares, the caller's, and the two ways on. */
public final class Check<Q extends ApiMessage, R extends ApiMessage> {
    private final Handler<Q, R> handler;
    private final Permission.Needs needs;
    private final Call call;
    private final ClusterImage image;
    private final Rights rights;
    private final Audit audit;

    Check(Handler<Q, R> handler, Permission.Needs needs, Call call, ClusterImage image, Audit audit) {
        this.handler = handler;
        this.needs = needs;
        this.call = call;
        this.image = image;
        this.rights = call.caller().rightsIn(image);
        this.audit = audit;
    }

    public short version() {
        return call.version();
    }

    public ClusterImage image() {
        return image;
    }

    public Rights rights() {
        return rights;
    }

    public AclOperation operation() {
        return needs.operation();
    }

    /** Whether the caller has the declared right on the resource of this name. */
    public boolean allows(String name) {
        return rights.allows(needs.operation(), needs.resource(), name);
    }

    /** The refusal for a lack of the declared right. */
    public Refusal refusal(String name) {
        return rights.refusal(needs.operation(), needs.resource(), name);
    }

    /** The same, for an administrative change. It is recorded in the audit log. */
    public Refusal audited(String name) {
        return audited(name, refusal(name));
    }

    /** Records the refusal under the API's first action, if it has one, and gives it back. */
    public Refusal audited(String target, Refusal refusal) {
        List<String> actions = handler.api().actions();
        return actions.isEmpty() ? refusal : audited(new Deed(actions.get(0), target, ""), refusal);
    }

    public Refusal audited(Deed deed, Refusal refusal) {
        return audit.as(call.actor(), false).refused(deed, refusal);
    }

    /** Hands the request to the handler. */
    public CompletableFuture<R> proceed(Q request) {
        return handler.handle(request, call);
    }

    /** The same, and then has the reply completed or thinned out. */
    public CompletableFuture<R> proceed(Q request, Consumer<R> amendment) {
        return proceed(request).thenApply(reply -> {
            amendment.accept(reply);
            return reply;
        });
    }

    /** For a request that stands or falls with the declared right on one resource. */
    public CompletableFuture<R> proceedIfAllowed(Q request, String name) {
        return allows(name) ? proceed(request) : refuse(request, audited(targetOf(name), refusal(name)));
    }

    /** Refuses the whole request. Kafka's own classes know where each version of each reply wants the error. */
    @SuppressWarnings("unchecked") // An API has one type of reply.
    public CompletableFuture<R> refuse(Q request, Refusal refusal) {
        ApiKeys key = handler.api().key();
        AbstractRequest whole;
        try {
            whole = AbstractRequest.parseRequest(key, version(), MessageUtil.toByteBufferAccessor(request, version()))
                    .request;
        } catch (RuntimeException e) {
            throw new MalformedFrame(key.name + " is invalid, and its sender has no right to it");
        }
        return CompletableFuture.completedFuture(
                (R) whole.getErrorResponse(0, refusal.error().exception(refusal.getMessage()))
                        .data());
    }

    private String targetOf(String name) {
        return needs.resource() == ResourceType.CLUSTER ? "" : name;
    }
}
