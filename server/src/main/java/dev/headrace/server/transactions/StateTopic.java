package dev.headrace.server.transactions;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.InternalTopics;
import dev.headrace.cluster.controller.TopicAdmin;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the topic of transactions on first use, so that a cluster without them pays nothing. Any thread may call. */
public final class StateTopic {
    private static final Logger LOG = LoggerFactory.getLogger(StateTopic.class);

    private final Cluster cluster;
    private final Audit audit;
    private CompletableFuture<?> attempt = CompletableFuture.completedFuture(null);

    public StateTopic(Cluster cluster, Audit audit) {
        this.cluster = cluster;
        this.audit = audit;
    }

    /** The future never fails. If the topic is still missing when it completes, the next call tries again. */
    public synchronized CompletableFuture<?> ensure() {
        ClusterImage image = cluster.image();
        if (image.topic(Topic.TRANSACTIONS) != null) {
            return CompletableFuture.completedFuture(null);
        }
        if (attempt.isDone()) {
            attempt = CompletableFuture.completedFuture(image)
                    .thenCompose(this::create)
                    .exceptionally(failure -> List.of(Outcome.of(failure)))
                    .thenAccept(outcomes -> {
                        if (cluster.image().topic(Topic.TRANSACTIONS) == null) {
                            LOG.warn(
                                    "Transactions have to wait, because {} could not be created: {}",
                                    Topic.TRANSACTIONS,
                                    outcomes.get(0).message());
                        }
                    });
        }
        return attempt;
    }

    private CompletableFuture<List<Outcome>> create(ClusterImage image) {
        return audit.as(Actor.SYSTEM, false)
                .submit(
                        List.of(new Deed(TopicAdmin.CREATE, Topic.TRANSACTIONS, "")),
                        InternalTopics.createTransactions(image, Uuid.randomUuid()));
    }
}
