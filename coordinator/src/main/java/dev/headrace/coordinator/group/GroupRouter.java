package dev.headrace.coordinator.group;

import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.protocol.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;

/**
 * Takes a request to the partition that holds its group; each kind's facade is built on it. Any thread may call. The
 * futures are those of {@link CoordinatorRuntime}: they wait for acknowledgement, and fail only with a {@link Refusal}.
 */
public interface GroupRouter {
    /** For the requests in which Kafka still allows the empty group id, as old clients commit under it. */
    <T> CompletableFuture<T> callAndHold(String groupId, BiConsumer<GroupHost, Reply<T>> request);

    default <T> CompletableFuture<T> call(String groupId, Function<GroupHost, T> request) {
        return callAndHold(groupId, (host, reply) -> reply.send(request.apply(host)));
    }

    /** Refuses the empty group id. */
    default <T> CompletableFuture<T> callNamed(String groupId, Function<GroupHost, T> request) {
        return groupId.isEmpty() ? unnamed() : call(groupId, request);
    }

    static <T> CompletableFuture<T> unnamed() {
        return CompletableFuture.failedFuture(new Refusal(Errors.INVALID_GROUP_ID, "The group id is empty. Set one."));
    }

    /** Turns a refusal into a reply. */
    static <T> CompletableFuture<T> orElse(CompletableFuture<T> answer, Function<Refusal, T> refused) {
        return orElse(answer, Function.identity(), refused);
    }

    static <A, T> CompletableFuture<T> orElse(
            CompletableFuture<A> answer, Function<A, T> answered, Function<Refusal, T> refused) {
        return answer.handle(
                (value, refusal) -> refusal == null ? answered.apply(value) : refused.apply((Refusal) refusal));
    }
}
