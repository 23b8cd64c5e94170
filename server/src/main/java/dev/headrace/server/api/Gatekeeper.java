package dev.headrace.server.api;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.audit.Audit;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourceType;

/** Enforces what each handler declares. The {@link ApiTable} serves no handler but through it. Any thread may call it. */
public record Gatekeeper(Supplier<ClusterImage> images, Supplier<Audit> audit) {
    /** Throws unless it is known how the API's permission is to be checked. */
    static void requireEnforceable(Api<?> api) {
        boolean named = api.permission() instanceof Permission.Needs needs && needs.resource() != ResourceType.CLUSTER;
        if (api.permission() instanceof Permission.OnEach || (named && api.guard() == null)) {
            throw new IllegalArgumentException(
                    api.key() + " does not say on what its right is needed; see Api.on and Api.guardedBy");
        }
    }

    <Q extends ApiMessage, R extends ApiMessage> Handler<Q, R> before(Handler<Q, R> handler) {
        Api<Q> api = handler.api();
        if (!(api.permission() instanceof Permission.Needs needs)) {
            return handler;
        }
        Guard<Q, R> guard = guardOf(api);
        return new Handler<>() {
            @Override
            public Api<Q> api() {
                return api;
            }

            @Override
            public CompletableFuture<R> handle(Q request, Call call) {
                ClusterImage image = images.get();
                return call.caller().rightsIn(image).isUnlimited()
                        ? handler.handle(request, call)
                        : guard.answer(request, new Check<>(handler, needs, call, image, audit.get()));
            }
        };
    }

    @SuppressWarnings("unchecked") // An API has one type of reply.
    private static <Q extends ApiMessage, R extends ApiMessage> Guard<Q, R> guardOf(Api<Q> api) {
        Guard<Q, ?> declared = api.guard();
        return declared != null
                ? (Guard<Q, R>) declared
                : (request, check) -> check.proceedIfAllowed(request, Resource.CLUSTER_NAME);
    }
}
