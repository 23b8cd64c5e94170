package dev.headrace.coordinator.claimed;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.headrace.coordinator.group.Confirmation;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupRouter;
import dev.headrace.protocol.Refusal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Keeps the views in the metadata in step with the groups in the offsets topic. Any thread may call it.
 *
 * <p>No write covers both. So a view is created only after the group's terms that name it are acknowledged, and an id that
 * the terms have dropped never returns to them. A view that is seen first, and is then missing from the terms of a
 * confirmed coordinator, is therefore of no more use, whatever crashed or was delayed in between.
 */
public final class ViewKeeper {
    private final GroupRouter router;
    private final ViewStore store;

    public ViewKeeper(GroupRouter router, ViewStore store) {
        this.router = router;
        this.store = store;
    }

    void checkSource(String topic) {
        store.checkSource(topic);
    }

    /** For a member whose registration is acknowledged. If the views are refused, it gives up its place again. */
    CompletableFuture<?> provide(String groupId, String memberId, Admission.Admitted admitted) {
        Map<String, TagView> views = admitted.views();
        if (views.isEmpty()) {
            return completedFuture(true);
        }
        return store.create(groupId, views).exceptionallyCompose(failure -> {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            if (!(cause instanceof Refusal refusal) || refusal.error().exception() instanceof RetriableException) {
                return failedFuture(failure);
            }
            return router.call(
                            groupId,
                            host -> dismiss(
                                    host, groupId, memberId, admitted.reply().session()))
                    .thenCompose(dismissed -> failedFuture(refusal));
        });
    }

    /** A repeat of the registration may have succeeded meanwhile, and a claim must last for its lease. */
    private static boolean dismiss(GroupHost host, String groupId, String memberId, long session) {
        if (host.find(groupId) instanceof ClaimedGroup group) {
            Member member = group.roster().members().get(memberId);
            if (member != null
                    && member.session() == session
                    && group.roster().claimsOf(member).isEmpty()) {
                group.remove(memberId, "the view for its tags was refused");
                return true;
            }
        }
        return false;
    }

    /** Deletes the views that the group no longer reads, which is all of them if it is gone. */
    public CompletableFuture<?> tidy(String groupId) {
        return tidy(groupId, store.of(groupId));
    }

    /** The same, for views of the group that the caller has already seen in the metadata. */
    public CompletableFuture<?> tidy(String groupId, List<Uuid> seen) {
        if (seen.isEmpty()) {
            return completedFuture(true);
        }
        return router.call(groupId, host -> unused(host, groupId, seen))
                .thenCompose(unused -> unused.isEmpty()
                        ? completedFuture(true)
                        : store.delete(unused).thenApply(done -> true));
    }

    private static List<Uuid> unused(GroupHost host, String groupId, List<Uuid> seen) {
        List<Uuid> used = host.find(groupId) instanceof ClaimedGroup group
                ? group.roster().terms().views().values().stream()
                        .map(TagView::id)
                        .toList()
                : List.of();
        List<Uuid> unused = seen.stream().filter(id -> !used.contains(id)).toList();
        if (!unused.isEmpty()) {
            // A deposed coordinator would take its successor's views for leftovers.
            Confirmation.require(host);
        }
        return unused;
    }
}
